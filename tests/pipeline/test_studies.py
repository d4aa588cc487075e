"""The bundled studies, from one bare `snakemake`. The figures here are typed in apart from published/."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support import BIN, ROOT, run, shared

from segmentry.ingest.simulate import card_holders
from segmentry.report.kernel import KERNEL

STUDIES = ["bank", "credit_card", "housing", "blobs", "demo", "orders"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a clone")
    for name in ("Snakefile", "config.yaml", "workflow", "profiles", "published"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def offline(clone, tmp_path_factory):
    """What a user with no network sees: the last lines, the index page, and `reproduce`."""
    mirror = {"SEGMENTRY_MIRROR": str(tmp_path_factory.mktemp("empty"))}
    output = run(BIN / "snakemake", cwd=clone, **mirror)
    return (
        output,
        (clone / "results/index.html").read_text(),
        run(BIN / "snakemake", "reproduce", cwd=clone, fails=True, **mirror),
    )


@pytest.fixture(scope="module")
def results(clone, offline):
    run(BIN / "snakemake", cwd=clone, SEGMENTRY_MIRROR=str(shared("data")))
    return clone / "results"


def test_offline_the_others_run_and_the_real_ones_wait(offline):
    output, index, reproduced = offline
    for name, file in [("bank", "bank.csv"), ("credit_card", "CC GENERAL.csv"), ("housing", "housing.csv")]:
        for text in ("\n".join(output.splitlines()[-6:]), index):
            assert file in text
            assert f"put it in data/{name}" in text
        assert f"Error: {name}: not reproduced" in reproduced
    assert output.count("Published") == 5


def test_reproduce_passes_and_a_second_run_does_nothing(clone, results):
    assert run(BIN / "snakemake", "reproduce", cwd=clone).count("come out as expected") == 4
    assert "Nothing to be done" in run(BIN / "snakemake", cwd=clone)
    assert "waits for" not in (results / "index.html").read_text()


def test_reproduce_fails_on_a_miss(clone, results, tmp_path):
    figures = clone / "published" / "blobs.yaml"
    original = figures.read_text()
    figures.write_text(original.replace("25.632", "24.0"))
    output = run(
        BIN / "snakemake", "reproduce", "--config", "only=blobs", f"results={tmp_path}", cwd=clone, fails=True
    )
    figures.write_text(original)
    assert "blobs: not reproduced: SSE, k = 4" in output


@pytest.mark.parametrize(
    ("name", "k", "fitted", "sse", "sizes", "slack", "column", "means"),
    [
        ("bank", 4, 515, 1375.386, [97, 130, 139, 149], 3, "DD", [169.04, 278.96, 290.88, 177.95]),
        ("credit_card", 3, 7649, 88849.8, [1552, 1722, 4375], 15, "BALANCE", [1350.94, 2847.89, 620.88]),
        ("housing", 3, 20640, 18986.7, [2396, 8362, 9882], 47, "median_income", [7.36, 3.62, 3.23]),
    ],
)
def test_published_figures(results, name, k, fitted, sse, sizes, slack, column, means):
    summary = json.loads((results / name / "latest/summary.json").read_bytes())
    centres = pd.read_csv(results / name / "latest/centres.csv").sort_values("size")
    assert (summary["k"], summary["rows"]["fitted"]) == (k, fitted)
    assert summary["sse"] == pytest.approx(sse, rel=5e-4)
    np.testing.assert_allclose(centres["size"], sizes, atol=slack)
    np.testing.assert_allclose(centres[column], means, rtol=0.01)
    assert not any("persona" in warning for warning in summary["warnings"])


def test_the_credit_card_sweeps(results):
    sweep = pd.read_csv(results / "credit_card/latest/sweep.csv").set_index(["method", "k"])
    grid = pd.read_csv(results / "credit_card/latest/dbscan.csv").set_index(["eps", "min_samples"])
    assert sweep.loc[("ward", 3), ["sse", "silhouette"]].tolist() == pytest.approx([97144.2, 0.1899], rel=3e-4)
    assert (len(grid), grid.loc[(0.6, 25), "noise"], grid.loc[(1.4, 19), "clusters"]) == (72, 6984, 2)
    assert (results / "credit_card/latest/report.html").stat().st_size < 3e6


def test_the_demo_is_quiet_and_then_gains_its_planted_segment(clone, offline):
    drops = clone / "results/demo/drops"
    february, march = (
        json.loads((drops / name / "latest/summary.json").read_bytes()) for name in ("2025-02", "2025-03")
    )
    assert (february["tracking"]["decision"], march["tracking"]["decision"]) == ("keep", "refit")
    assert march["tracking"]["events"][-1] == {"kind": "appeared", "from": [], "to": [5]}
    found = pd.read_csv(drops / "2025-03/latest/assignments.csv")["segment"]
    assert adjusted_rand_score(card_holders()["2025-03"][1], found) > 0.95
    assert march["simulated"]


def test_the_exploring_notebook_runs(clone, offline, tmp_path):
    paths = {"version": str(clone / "results/demo/latest"), "data": str(clone / "data/demo/2025-03.csv")}
    notebook = KERNEL.execute(ROOT / "notebooks/explore.ipynb", paths, tmp_path)
    assert "with one more" in notebook.cells[-1].outputs[0].data["text/plain"]


@pytest.mark.parametrize("name", STUDIES)
def test_reports_in_a_browser(results, open_page, name):
    page = open_page(results / name / "latest/report.html")
    assert ("Simulated data" in page.inner_text("header")) == (name in ("blobs", "demo", "orders"))
    for label in ("Medians", "ward", "k = 6"):
        panel = page.locator(f"label:text-is('{label}') + div")
        page.click(f"label:text-is('{label}')")
        assert panel.is_visible()
        assert page.locator(f".tabs:has(> label:text-is('{label}')) > div:visible").count() == 1
    page.click("nav >> text=Methods and provenance")
    assert page.locator("h2:target").inner_text() == "Methods and provenance"


def test_the_index_in_a_browser(results, open_page):
    page = open_page(results / "index.html")
    assert "s in each segment" in page.inner_text("main")
    assert all((results / link.get_attribute("href")).is_file() for link in page.locator("a:not(nav a)").all())
