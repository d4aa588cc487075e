import re

from support import segmentry

from benchmarks.drops import drop


def drops_run(output):
    return set(re.findall(r"^segmentry: Done: (\S+):", output, re.MULTILINE))


def test_a_study_over_time(project):
    ninth = project.add("shop/drop 9.csv", drop(100, 0, 600)[0])
    project.configure(shop={})
    project.run()
    first = project.read("shop/latest")

    # The old file goes, and an editor leaves its own.
    ninth.unlink()
    (ninth.parent / "~$drop 10.xlsx").write_text("locked")
    project.add("shop/drop 10.csv", drop(100, 1, 600, "appear")[0])
    assert drops_run(project.run()) == {"shop/drop_10"}
    second = project.read("shop/latest")
    assert (second["tracking"]["previous"], second["k"]) == (first["version"], 5)
    assert [s["name"] for s in second["segments"][:4]] == [s["name"] for s in first["segments"]]

    broken = project.add("shop/drop 11.csv", drop(100, 2, 600)[0].drop(columns="x3"))
    project.add("other/a.csv", drop(7, 0, 200)[0])
    project.configure(shop={}, other={})
    output = project.run(fails=True)
    assert output.splitlines()[-1].startswith("segmentry: Error: shop/drop_11: This drop lacks 'x3'")
    assert "Error in rule" not in output
    assert project.read("shop/latest") == second
    assert project.read("other/latest")["rows"]["assigned"] == 200

    broken.unlink()
    project.configure(shop={"track": {"pin": first["version"]}})
    assert drops_run(project.run()) == {"shop/drop_10"}
    pinned = project.read("shop/latest")
    assert (pinned["k"], pinned["recommended_k"], pinned["tracking"]["decision"]) == (4, 5, "keep")
    assert "It would give 5 segments" in (project.results / "shop/latest/report.html").read_text()
    assert "4 versions: all intact" in segmentry("verify", project.results)
