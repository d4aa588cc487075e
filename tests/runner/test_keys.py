"""A step's key covers its own code and settings, and no others."""

import shutil

import grimp
import pytest
from support import ROOT, customers

from segmentry.config.load import load_study
from segmentry.runner.keys import HashCache, code_files, modules_of
from segmentry.runner.plan import plan_study
from segmentry.steps.calling import call
from segmentry.steps.chain import CHAIN, Step


def keys(folder, **settings):
    study = load_study({"data": str(folder / "t.csv"), **settings})
    [build] = plan_study("t", study, folder / "results", HashCache(folder / "hashes"), "").builds
    return {(job.step, job.detail): job.key for job in build.jobs}


@pytest.fixture
def changed(tmp_path):
    customers().to_csv(tmp_path / "t.csv", index=False)
    usual = keys(tmp_path)
    return lambda **settings: {
        job[0] for job, key in keys(tmp_path, **settings).items() if usual.get(job) != key
    }


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({"read": {"decimal": "."}}, "ingest"),
        ({"columns": {"describe": ["city"]}}, "clean"),
        ({"scale": {"method": "robust"}}, "scale"),
        ({"sweep": {"k_max": 5}}, "sweep"),
        ({"fit": {"k": 4}}, "fit"),
        ({"profile": {"labels": {"spend": "outlay"}}}, "profile"),
        ({"title": "Shop"}, "export"),
    ],
)
def test_a_setting_reruns_from_the_first_step_that_reads_it(changed, settings, first):
    steps = changed(**settings)
    assert next(step for step in CHAIN if step in steps) == first
    assert "report" in steps


def test_editing_the_notebook_reruns_no_analysis(changed, tmp_path):
    copy = shutil.copy(ROOT / "notebooks/report.ipynb", tmp_path / "mine.ipynb")
    assert changed(report={"notebook": str(copy)}, track={"accept": ["2025-04"]}) == set()
    copy.write_text(copy.read_text().replace("Segments", "Our segments"))
    assert changed(report={"notebook": str(copy)}) == {"export", "report", "workbook", "slides"}


def test_a_step_covers_every_module_that_it_imports():
    graph = grimp.build_graph("segmentry", cache_dir=None, exclude_type_checking_imports=True)
    for step in CHAIN.values():
        files = code_files(*modules_of(step))
        covered = {
            f"segmentry/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for file in files
        }
        assert graph.find_upstream_modules(step.module) - {"segmentry"} <= covered
    assert not any(file.startswith("report/") for file in code_files(CHAIN["ingest"].module))
    assert {"prose.py", "page.html.j2"} <= {
        file.rpartition("/")[2] for file in code_files(*modules_of(CHAIN["report"]))
    }


def test_a_step_cannot_read_a_setting_outside_its_key(monkeypatch):
    step = Step("", takes=(), makes=("found",), settings=("fit.k",))
    monkeypatch.setattr(Step, "load", lambda _: lambda study: study.fit.k)
    assert call(step, {}, load_study({"fit": {"k": 4}}), 1) == {"found": 4}
    monkeypatch.setattr(Step, "load", lambda _: lambda study: study.fit.distance)
    with pytest.raises(AttributeError, match="distance"):
        call(step, {}, load_study({}), 1)
