import json
import sys
import sysconfig

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import BIN, ROOT, customers, run, segmentry

from segmentry import read_table, segment
from segmentry.cli import launcher
from segmentry.config.load import read_yaml

ATTACK = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A table whose text would do harm if it did not stay text, taken through `init` and `run`."""
    folder = tmp_path_factory.mktemp("hostile")
    frame = customers().rename(
        columns={"spend": ATTACK, "visits": "=1+$x^$", "balance": "残高 " + "long " * 30 + "end"}
    )
    frame["customer_id"] = ["=HYPERLINK(1)", "+442079460000", *(f"SECRET{n}" for n in range(238))]
    frame["city"] = frame["city"].replace({"NA": "</table><script>alert(2)</script>"})
    frame["remarks"] = [f"PRIVATE words about customer number {n}" for n in range(240)]
    frame.to_excel(
        folder / "my table.xlsx",
        index=False,
        engine="xlsxwriter",
        engine_kwargs={"options": {"strings_to_formulas": False}},
    )
    segmentry("init", "my table.xlsx", cwd=folder)
    output = segmentry("run", "--config", "config.yaml", "--out", "out", "--set", "fit.k=15", cwd=folder)
    return folder, folder / "out/my_table/latest", output


def test_init_leaves_the_range_of_k_open_to_advice(hostile):
    [settings] = read_yaml(hostile[0] / "config.yaml")["studies"].values()
    assert "sweep" not in settings


def test_the_terminal_shows_segments_and_the_log_goes_to_a_file(hostile):
    folder, version, output = hostile
    assert "15 segments in 240 rows" in output
    assert output.splitlines()[-1] == f"Report: {version / 'report.html'}"
    assert "localrule" in (folder / "out/snakemake.log").read_text()
    assert "localrule" not in output


def test_text_stays_text_in_the_report_which_holds_no_identifier(hostile, open_page):
    page = open_page(hostile[1] / "report.html")
    assert ATTACK in page.inner_text("main")
    assert page.locator("img[src=x]").count() == 0
    for name in ("report.html", "report.ipynb", "model.json", "summary.json"):
        assert not any(
            word in (hostile[1] / name).read_text().upper() for word in ("SECRET", "PRIVATE", "HYPERLINK")
        )


def test_text_stays_text_in_spreadsheets(hostile):
    version = hostile[1]
    assert pd.read_csv(version / "assignments.csv", dtype=str)["customer_id"][:2].tolist() == [
        "'=HYPERLINK(1)",
        "+442079460000",
    ]
    assert pd.read_parquet(version / "assignments.parquet")["customer_id"][0] == "=HYPERLINK(1)"
    assert "'=1+$x^$" in pd.read_csv(version / "profile.csv")
    book = openpyxl.load_workbook(version / "segments.xlsx")
    assert book.sheetnames == ["Summary", "Profile", "Rules", "Assignments", "About"]
    assert book["Assignments"]["B2"].value == "=HYPERLINK(1)"
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_score_and_the_api_give_what_was_published(hostile):
    folder, version, _ = hostile
    segmentry("score", version / "model.json", "my table.xlsx", "--out", "scored.csv", cwd=folder)
    assert (folder / "scored.csv").read_bytes() == (version / "assignments.csv").read_bytes()
    in_memory = segment(read_table(folder / "my table.xlsx"), {"fit": {"k": 15}})
    pd.testing.assert_frame_equal(in_memory.assignments, pd.read_parquet(version / "assignments.parquet"))
    assert "overwrite" in segmentry(
        "score", version, "my table.xlsx", "--out", "my table.xlsx", cwd=folder, fails=True
    )
    assert "exists already" in segmentry("init", "my table.xlsx", cwd=folder, fails=True)
    assert "DOUBLE PRECISION" in segmentry("sql", version, "--dialect", "postgres")


@pytest.mark.parametrize(
    ("content", "setting", "message"),
    [
        (None, "seed=0", "no file or folder"),
        ("", "seed=0", "empty"),
        ("a,b\n", "seed=0", "Too few rows"),
        ("a,b\n1,2\n3,5\n8,1\n9,9\n", "fit.kk=2", "Did you mean 'k'?"),
    ],
)
def test_a_mistake_gets_one_plain_line(tmp_path, content, setting, message):
    if content is not None:
        (tmp_path / "t.csv").write_text(content)
    [line] = segmentry("run", "t.csv", "--set", setting, cwd=tmp_path, fails=True).splitlines()
    assert line.startswith("Error: ")
    assert message in line


@pytest.mark.parametrize(
    ("settings", "message"), [({"fit": {"kk": 2}}, "Did you mean 'k'?"), ({}, "no file or folder")]
)
def test_snakemake_is_as_plain(project, settings, message):
    project.configure(shop=settings)
    assert message in project.run(fails=True).splitlines()[-1]


def test_the_wheel_runs_outside_the_checkout_read_only_and_with_no_home(tmp_path):
    home = tmp_path / "with space"
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", home, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", home / "env")
    run(BIN / "uv", "pip", "install", "--offline", "--no-deps", "--python", home / "env", *home.glob("*.whl"))
    # The dependencies come from this environment. Its link to the checkout, a .pth file, is not followed.
    [site] = home.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (home / "empty").mkdir()
    # With two features and a density method, to draw the figures that no other run does.
    angle, radius = (
        np.linspace(0, 600, 600),
        1 + np.arange(600) % 2 + np.random.default_rng(0).normal(0, 0.05, 600),
    )
    pd.DataFrame({"a": radius * np.cos(angle), "b": radius * np.sin(angle)}).to_csv(
        home / "rings.csv", index=False
    )
    settings = ["--set", "fit.method=hdbscan", "--set", "sweep.methods=[]"]
    # Nothing can be made below a file, even by root: so no home folder, and no cache beside the code.
    for folder in site.glob("segmentry/**/"):
        (folder / "__pycache__").touch()
    bare = {"HOME": str(home / "rings.csv/home"), "PYTHONPATH": "", "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": ""}
    run(home / "env/bin/python", "-c", "import segmentry.cluster.kmeans_kernels", cwd=home, **bare)
    run(
        home / "env/bin/segmentry",
        "run",
        home / "rings.csv",
        "--out",
        "out",
        *settings,
        cwd=home / "empty",
        **bare,
    )
    assert json.loads((home / "empty/out/rings/latest/summary.json").read_bytes())["k"] == 2
    assert str(site / "segmentry/pipeline/Snakefile") in (home / "empty/out/snakemake.log").read_text()


def test_a_user_with_no_name_gets_one_for_snakemake(tmp_path, monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 54321)
    assert launcher._environment(tmp_path)["USER"] == "54321"


def test_a_run_clears_the_config_of_a_killed_run_but_not_of_a_live_one(tmp_path):
    (tmp_path / ".launch-killed").mkdir()
    (tmp_path / ".launch-killed/config.json").write_text("{}")
    with launcher._config_file({"run": 1}, tmp_path), launcher._config_file({"run": 2}, tmp_path):
        assert sorted(json.loads(file.read_text())["run"] for file in tmp_path.glob("*/*")) == [1, 2]
    assert not list(tmp_path.iterdir())
