import os
import shutil

import pandas as pd
from support import QUICK, customers, segmentry, steps_run

from segmentry import segment

FROM_FIT = {"fit", "assign", "rules_of_thumb", "profile", "export", "report", "workbook", "slides"}


def test_what_reruns_and_what_stays(project):
    file = project.add("shop/customers.csv", customers())
    project.configure(shop={})
    assert steps_run(project.run()) == {"ingest", "prepare", "clean", "scale", "sweep", *FROM_FIT}
    first = project.read("shop/latest", "manifest.json")
    assert {"numpy", "numba", "pandas"} < first["libraries"].keys()
    assert set(first["outputs"]) == {path.name for path in (project.results / "shop/latest").iterdir()} - {
        "manifest.json"
    }

    file.touch()
    assert "Nothing to be done" in project.run()

    project.configure(shop={"fit": {"k": 5}})
    assert steps_run(project.run()) == FROM_FIT
    assert project.read("shop/latest")["k"] == 5

    project.configure(shop={})
    assert steps_run(project.run()) == set()
    assert project.read("shop/latest")["version"] == first["version"]

    # The file is overwritten, and made to look older.
    before = pd.read_csv(project.results / "shop/latest/assignments.csv")
    project.add("shop/customers.csv", customers(seed=1))
    os.utime(file, (1e9, 1e9))
    assert steps_run(project.run()) == {
        "ingest",
        "prepare",
        "clean",
        "scale",
        "screen",
        "sweep",
        "track",
        *FROM_FIT,
    }
    assert project.read("shop/latest", "manifest.json")["parent"]["version"] == first["version"]
    assert pd.read_csv(project.results / "shop/latest/assignments.csv")["segment"].equals(before["segment"])
    assert "3 versions: all intact" in segmentry("verify", project.results)

    assert "removed 0 versions" in segmentry("prune", project.results)
    assert not (project.results / "_steps").exists()
    assert "Nothing to be done" in project.run()
    segmentry("prune", project.results, "--old-versions")
    assert (project.results / "shop/drops/customers" / first["version"]).exists()
    assert steps_run(project.run()) == set()


def test_cores_and_row_order_change_nothing(project):
    frame = customers(3_000).assign(spend=lambda f: f.spend.sample(frac=1, random_state=0).to_numpy())
    project.add("shop/a.csv", frame)
    project.configure(shop={"fit": {"k": 6}})
    project.run("--cores", "2")
    two_cores = shutil.move(project.results, project.folder / "two")
    project.run("--cores", "1")
    for name in (
        "assignments.csv",
        "assignments.parquet",
        "profile.csv",
        "model.json",
        "sweep.csv",
        "summary.json",
    ):
        assert (two_cores / "shop/latest" / name).read_bytes() == (
            project.results / "shop/latest" / name
        ).read_bytes()
    shuffled = segment(
        frame.sample(frac=1, random_state=1), {"fit": {"k": 6}, **QUICK}
    ).assignments.sort_index()
    assert (
        shuffled["segment"].tolist()
        == pd.read_csv(two_cores / "shop/latest/assignments.csv")["segment"].tolist()
    )
