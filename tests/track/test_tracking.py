import numpy as np
import pandas as pd
import pytest
from support import QUICK, customers

from benchmarks.drops import drop
from segmentry import SegmentryError, segment
from segmentry.profile.migration import measure_migration
from segmentry.track.drift import compare_counts

ROWS = 1_500


@pytest.fixture(scope="module")
def first():
    return segment(drop(100, 0, ROWS)[0], QUICK)


def follow(first, change, **settings):
    frame, kinds = drop(100, 1, ROWS, change)
    result = segment(frame, QUICK | settings, previous=first.model)
    numbers = result.assignments["segment"].groupby(kinds).agg(lambda found: found.mode()[0]).to_dict()
    return (
        result.summary,
        [event for event in result.summary["tracking"]["events"] if event["kind"] != "survived"],
        numbers,
    )


@pytest.mark.parametrize(("rows", "draws"), [(500, 12), (50_000, 1)])
def test_unchanged_drops_keep_the_model(rows, draws):
    model = segment(drop(101, 0, rows)[0], QUICK).model
    for draw in range(1, draws + 1):
        later = segment(drop(101, draw, rows)[0], QUICK, previous=model)
        assert later.summary["tracking"]["decision"] == "keep"
        np.testing.assert_array_equal(later.model.assigner.centres, model.assigner.centres)


@pytest.mark.parametrize(
    ("change", "event"),
    [
        ("split", {"kind": "split", "from": [1], "to": [1, 5]}),
        ("appear", {"kind": "appeared", "from": [], "to": [5]}),
        ("vanish", {"kind": "vanished", "from": [1], "to": []}),
    ],
)
def test_planted_changes_are_named(first, change, event):
    summary, events, numbers = follow(first, change)
    assert (summary["tracking"]["decision"], events) == ("refit", [event])
    assert [numbers[kind] for kind in (1, 2, 3)] == [2, 3, 4]
    kept = [(s["id"], s["name"], s["colour"]) for s in first.summary["segments"][1:]]
    assert [(s["id"], s["name"], s["colour"]) for s in summary["segments"] if s["id"] in (2, 3, 4)] == kept


def test_a_merge_is_named(first):
    _, [event], numbers = follow(first, "merge")
    assert (event["kind"], event["from"]) == ("merged", [1, 2])
    assert [numbers[2], numbers[3]] == [3, 4]


def test_a_shift_names_its_column(first):
    summary, events, numbers = follow(first, "shift")
    assert (summary["tracking"]["decision"], summary["tracking"]["drifted"], events) == ("refit", ["x0"], [])
    assert "x0" in summary["tracking"]["reason"]
    assert numbers == {0: 1, 1: 2, 2: 3, 3: 4}


def test_numbers_hold_when_the_order_by_size_reverses(first):
    summary, _, numbers = follow(first, "resize", track={"refit": "always"})
    assert numbers == {0: 1, 1: 2, 2: 3, 3: 4}
    assert summary["segments"][0]["size"] < summary["segments"][3]["size"]


def test_a_retired_number_is_not_used_again(first):
    without = segment(drop(100, 1, ROWS, "vanish")[0], QUICK, previous=first.model)
    back = segment(drop(100, 2, ROWS)[0], QUICK, previous=without.model)
    assert [found["id"] for found in back.summary["segments"]] == [2, 3, 4, 5]


def test_never_keeps_but_new_settings_refit(first):
    assert follow(first, "appear", track={"refit": "never"})[0]["k"] == 4
    tracking = follow(first, "none", track={"refit": "never"}, scale={"method": "robust"})[0]["tracking"]
    assert tracking["decision"] == "refit"
    assert "scale" in tracking["reason"]


def test_cents_for_dollars_is_the_first_warning_and_moves_no_number(first):
    frame = drop(100, 0, ROWS)[0]
    later = segment(frame.assign(x2=frame.x2 * 100), QUICK, previous=first.model)
    assert later.summary["warnings"][0].startswith(
        "The unit of x2 seems to have changed: its values are about 100 times"
    )
    assert later.assignments["segment"].equals(first.assignments["segment"])


def test_schema_changes():
    model, later = segment(customers(), QUICK).model, customers(seed=1)
    reshaped = later.assign(extra=range(240, 0, -1), city=later.city.mask(later.index < 3, "Lima")).iloc[
        :, ::-1
    ]
    tracking = segment(reshaped, QUICK, previous=model).summary["tracking"]
    assert (tracking["decision"], tracking["added_columns"]) == ("keep", ["extra"])
    with pytest.raises(SegmentryError, match="lacks 'spend'"):
        segment(later.drop(columns="spend"), QUICK, previous=model)
    remaining = {"columns": {"features": ["visits", "balance"]}}
    assert segment(later.drop(columns="spend"), QUICK | remaining, previous=model).summary["k"] == 3


def test_a_respelled_header_is_the_same_column():
    model = segment(customers(), QUICK).model
    later = segment(customers(seed=1).rename(columns=str.upper), QUICK, previous=model)
    assert later.summary["tracking"]["decision"] == "keep"
    assert {"spend", "visits"} < set(later.profile)


def test_psi_is_judged_by_size_and_by_significance():
    assert compare_counts(np.array([5e4, 5e4]), np.array([7e4, 3e4])).psi == pytest.approx(
        0.2 * np.log(7 / 3), abs=1e-4
    )
    assert not compare_counts(np.array([10, 10]), np.array([14, 6])).drifted
    slight = compare_counts(np.array([5e5, 5e5]), np.array([5.1e5, 4.9e5]))
    assert slight.significant
    assert not slight.drifted


def test_migration_tells_the_customer_from_the_model():
    before = pd.DataFrame({"identifier": ["a", "b", "c", "d", None, "a"], "segment": [1, 1, 1, 2, 2, 2]})
    after = pd.DataFrame({"identifier": list("cbae"), "segment": [3, 2, 1, 3], "by_previous": [1, 2, 1, 1]})
    found = measure_migration([before[:3], before[3:]], [after], [{1: 3, 2: 3}, {1: 1, 2: 1, 3: 2}])
    assert (found.stayed, found.customer_changed, found.model_changed) == (1, 1, 1)
    assert (found.counts, found.joiners, found.leavers) == ([[1, 1, 1], [0, 0, 0]], [0, 0, 1], [0, 1])
