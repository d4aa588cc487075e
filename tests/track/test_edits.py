"""Merges and splits agree across the fit, `score`, the SQL and the next drop."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from studyfolder import StudyFolder
from typer.testing import CliRunner

from segmentry import SegmentryError, load_model, segment
from segmentry.cli.commands import app
from segmentry.export.sql import model_sql

SETTINGS = {"sweep": {"k_max": 5, "methods": []}, "fit": {"method": "kmeans", "k": 4}}
# From the largest, so that group n is segment n + 1. The first is two groups close together.
PLACES = np.array([[0, 0], [14, 0], [0, 14], [14, 14]])


def shoppers(seed, sizes=(120, 80, 60, 40), places=PLACES):
    random, group = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    points = places[group] + random.normal(0, 0.6, (len(group), 2))
    points[: sizes[0] // 3, 0] += 5
    table = pd.DataFrame(points + 30, columns=["visits", "basket"]).round(3)
    return table.assign(customer_id=[f"c{number}" for number in range(len(table))])


def planted(sizes=(120, 80, 60, 40), numbers=(1, 2, 3, 4), part=None):
    truth = np.repeat(numbers, sizes)
    truth[: sizes[0] // 3] = part or numbers[0]
    return truth.tolist()


def agreed(model, table):
    """The segments, on which Python and SQL agree."""
    found = model.predict(table)["segment"].tolist()
    assert duckdb.from_df(table).query("customers", model_sql(model)).df()["segment"].tolist() == found
    return found


def published(study, drop, table):
    found = study.segments(drop).tolist()
    assert agreed(load_model(study.version(drop)), table) == found
    return found


def changes(summary):
    return [(e["kind"], e["from"], e["to"]) for e in summary["tracking"]["events"] if e["kind"] != "survived"]


@pytest.fixture(scope="module")
def edited():
    return segment(shoppers(0), SETTINGS | {"edit": {"merge": [[2, 4]], "split": {1: 2}}})


def test_a_first_fit_is_edited_and_judged_as_it_is_shown(edited):
    table, found = shoppers(0), edited.assignments["segment"].tolist()
    assert found == agreed(edited.model, table) == planted(numbers=(1, 2, 3, 2), part=5)
    assert (edited.assignments["runner_up"] != edited.assignments["segment"]).all()
    points = edited.model.recipe.points(edited.model.recipe.parser.parse(table))
    assert edited.summary["silhouette"] == pytest.approx(silhouette_score(points, found), abs=1e-4)
    assert min(found["stability"] for found in edited.summary["segments"]) > 0.95
    assert [found["edit"] for found in edited.summary["segments"]] == [
        "Split into 1 and 5",
        "Merged from 2 and 4",
        "",
        "Split from 1",
    ]


def test_score_follows_the_edits(edited, tmp_path):
    edited.model.save(tmp_path / "model.json")
    shoppers(1).to_csv(tmp_path / "new.csv", index=False)
    arguments = ["score", tmp_path / "model.json", tmp_path / "new.csv", "--out", tmp_path / "scored.csv"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    assert pd.read_csv(tmp_path / "scored.csv")["segment"].tolist() == planted(numbers=(1, 2, 3, 2), part=5)


def test_natural_groups_stay_natural_when_merged_around_another():
    table = shoppers(0, (120, 70, 60), np.array([[0, 0], [12, 12], [24, 24]])).drop(range(40))
    result = segment(table, SETTINGS | {"fit": {"method": "kmeans", "k": 3}, "edit": {"merge": [[1, 3]]}})
    assert result.assignments["segment"].tolist() == [1] * 80 + [2] * 70 + [1] * 60
    assert result.summary["verdict"] == "natural"


def test_a_split_of_a_round_group_is_no_natural_one():
    result = segment(shoppers(0), SETTINGS | {"edit": {"split": {2: 3}}})
    assert result.summary["verdict"] != "natural"
    stability = {found["id"]: found["stability"] for found in result.summary["segments"]}
    assert stability[5] < 0.9 < stability[3]
    table, own = shoppers(0), result.assignments["segment"].to_numpy()[120:200]
    points = result.model.recipe.points(result.model.recipe.parser.parse(table))[120:200]
    assert adjusted_rand_score(KMeans(3, n_init=50, random_state=0).fit_predict(points), own) > 0.9


def test_a_refit_carries_the_edits_and_the_parts_numbers(edited):
    table = shoppers(1, places=PLACES * 1.1)
    table.loc[40:79, "visits"] += 5  # the part that was the smaller is now the larger
    settings = SETTINGS | {"edit": {"merge": [[2, 4]], "split": {1: 2}}, "track": {"refit": "always"}}
    later = segment(table, settings, edited.model)
    assert agreed(later.model, table) == [5] * 80 + planted(numbers=(1, 2, 3, 2))[80:]
    assert not changes(later.summary)
    assert not [warning for warning in later.summary["warnings"] if "edit." in warning]


def test_a_merge_keeps_its_number_when_a_refit_loses_the_piece_that_bore_it():
    plain = SETTINGS | {"fit": {"method": "kmeans"}, "track": {"refit": "always"}}
    settings = plain | {"edit": {"merge": [[2, 4]]}}
    first = segment(shoppers(0, (0, 90, 80, 60, 40), PLACES[[0, 0, 1, 2, 3]]), settings)
    later = shoppers(1, (0, 90, 0, 60, 40), PLACES[[0, 0, 1, 2, 3]])
    for own in (settings, plain):  # the warning says to remove the edit, which must move nobody
        found = segment(later, own, first.model)
        assert agreed(found.model, later) == [1] * 90 + [3] * 60 + [2] * 40
        assert changes(found.summary) == []


def test_a_refit_that_loses_a_segment_says_so_for_as_long_as_the_edit_is_set():
    settings = SETTINGS | {"fit": {"method": "kmeans"}, "edit": {"merge": [[3, 4]]}}
    table = shoppers(0).drop(range(40))
    model = segment(table, settings).model
    assert len(model.segments) == 3
    for seed in (1, 2):
        result = segment(shoppers(seed, (120, 80, 60)).drop(range(40)), settings, model)
        model = result.model
        assert sorted(found.id for found in model.segments) == [1, 2, 3]
        assert "edit.merge [3, 4] no longer applies: since a refit there is no segment 4" in str(
            result.summary["warnings"]
        )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"edit": {"merge": [[2, 9]]}}, "no segment 9. The segments are 1, 2, 3 and 4"),
        ({"edit": {"merge": [[1, 2], [1, 3, 4]]}}, "one segment only"),
        ({"edit": {"merge": [[2, 4], [3, 4]]}}, "segment 4 is merged into 2"),
        ({"edit": {"merge": [[2, 2]]}}, "two or more different segments"),
        ({"edit": {"split": {4: 9}}}, "cannot be split: it has 40 rows"),
        ({"edit": {"split": {4: 2}}, "fit": SETTINGS["fit"] | {"min_share": 0.1}}, "holds 13% .* needs 10%"),
    ],
)
def test_a_bad_edit_is_named(settings, words):
    with pytest.raises(SegmentryError, match=words):
        segment(shoppers(0), SETTINGS | settings)


def test_edits_are_added_stacked_kept_and_undone(tmp_path):
    study, january, february = StudyFolder(tmp_path), shoppers(0), shoppers(1)

    def run(drop, table, **edit):
        study.run(**SETTINGS, edit=edit)
        return published(study, drop, table)

    study.put("2025-01", january)
    assert run("2025-01", january, split={2: 2}).count(5) > 0
    assert run("2025-01", january, split={1: 2}) == planted(part=5)  # as it would be from scratch
    both = {"split": {1: 2}, "merge": [[4, 5]]}
    assert run("2025-01", january, **both) == planted(part=4)
    study.run(**SETTINGS, edit=both)
    assert not study.computed

    study.put("2025-02", february)
    assert run("2025-02", february, **both) == planted(part=4)
    assert study.summary("2025-02")["tracking"]["decision"] == "keep"
    assert not changes(study.summary("2025-02"))
    report = json.loads((study.version("2025-02") / "report.json").read_bytes())
    assert "segment 1 was split into 1 and 5; segments 4 and 5 were merged into 4" in report["methods"]
    assert "from scratch" not in report["methods"]
    afresh = StudyFolder(tmp_path / "afresh")
    afresh.put("2025-01", january)
    afresh.put("2025-02", february)
    afresh.run(**SETTINGS, edit=both)
    assert afresh.segments("2025-02").equals(study.segments("2025-02"))

    assert run("2025-02", february, merge=[[2, 3]]) == planted(numbers=(1, 2, 2, 4))
    tracking = study.summary("2025-02")["tracking"]
    assert changes(study.summary("2025-02")) == [("merged", [2, 3], [2])]
    assert (tracking["migration"]["model_changed"], tracking["migration"]["customer_changed"]) == (100, 0)
    assert run("2025-02", february) == planted()


def test_edits_that_rest_on_history_have_it_in_their_key_and_say_so(tmp_path):
    study, afresh = StudyFolder(tmp_path / "study"), StudyFolder(tmp_path / "afresh")
    for folder in (study, afresh):
        folder.put("2025-01", shoppers(0))
    study.run(**SETTINGS, edit={"split": {2: 2}})
    [seen] = study.history.current
    for folder in (study, afresh):
        folder.run(**SETTINGS, edit={"split": {1: 2, 2: 2}})
    assert [folder.segments("2025-01")[0] for folder in (study, afresh)] == [6, 5]
    [own], [other] = study.history.current, afresh.history.current
    assert own.version != other.version
    assert (own.editing.seen, other.editing.seen) == (seen.reference, None)
    told = ["from scratch" in (f.version("2025-01") / "report.json").read_text() for f in (study, afresh)]
    assert told == [True, False]
    study.run(**SETTINGS, edit={"split": {2: 2}})
    assert study.history.current == [seen]


def test_an_edit_is_made_on_the_segments_that_were_seen(tmp_path, monkeypatch):
    study, table = StudyFolder(tmp_path), shoppers(0)
    study.put("2025-01", table)
    study.run(**SETTINGS)
    # Other code would now number the same groups the other way round.
    from segmentry.steps import fit

    build = fit.build_model
    monkeypatch.setattr(fit, "build_model", lambda *of: (m := build(*of)).replace(segments=m.segments[::-1]))
    study.run(**SETTINGS, edit={"merge": [[2, 4]]})
    assert published(study, "2025-01", table) == planted(numbers=(1, 2, 3, 2))
    # So would other settings, were the numbers not held by the edit.
    study.run(**SETTINGS | {"fit": {"method": "kmeans", "k": 5}}, edit={"merge": [[2, 4]]})
    assert published(study, "2025-01", table) == planted(numbers=(1, 2, 3, 2), part=5)


def test_correcting_the_first_drop_does_not_pass_an_edit_to_other_segments(tmp_path):
    study = StudyFolder(tmp_path)
    study.put("2025-01", shoppers(0))
    study.run(**SETTINGS)
    study.put("2025-02", shoppers(1))
    study.run(**SETTINGS, edit={"merge": [[2, 4]]})
    study.put("2025-01", shoppers(0, (120, 68, 72, 40)))  # by size, 2 and 3 would change places
    study.run(**SETTINGS, edit={"merge": [[2, 4]]})
    assert study.segments("2025-02").tolist() == planted(numbers=(1, 2, 3, 2))
