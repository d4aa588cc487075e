"""The gate's parts, each against what a reader could work out from its answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from support import QUICK, customers

from segmentry import segment
from segmentry.cluster.clustering import Dendrogram
from segmentry.common.wording import percent_range, shortened
from segmentry.profile.disclosed import disclosed_migration
from segmentry.profile.disclosure import Gate
from segmentry.profile.migration import measure_migration
from segmentry.profile.outlines import bars, dots, pruned

GATE, OPEN = Gate(5), Gate(1)
COUNTS = st.lists(st.integers(0, 12), min_size=2, max_size=5)


@given(COUNTS)
def test_bounds_hold_the_truth_and_the_sum_does_not_give_a_small_count_away(counts):
    [bounds] = GATE.bounds(np.array([counts]))
    least, most = bounds.T
    assert ((least <= counts) & (counts <= most)).all()
    if max(counts) >= 5:
        floor = np.where(GATE.too_few(counts), 1, least)
        for place in np.flatnonzero(GATE.too_few(counts)):
            lowest = max(1, sum(counts) - (most.sum() - most[place]))
            highest = min(4, sum(counts) - (floor.sum() - floor[place]))
            assert lowest < highest
    assert OPEN.bounds(np.array([counts]))[0].T.tolist() == [counts, counts]


@given(st.integers(5, 60), st.data())
def test_bands_hold_the_truth_and_are_never_narrower_than_the_gate(size, data):
    count = data.draw(st.integers(0, size))
    [(least, most)] = GATE.bands(np.array([count]), np.array([size]))
    assert least <= count <= most == least + 4


@pytest.mark.parametrize("rows", [11, 40, 1000])
def test_quantiles_ignore_the_outer_rows_and_repeat_no_value(rows):
    values = np.sort(np.random.default_rng(rows).lognormal(6, 1, rows))
    moved = np.r_[values[:5] - 1e6, values[5:-5], values[-5:] * 1e3]
    shares = [0, 0.05, 0.5, 0.95, 1]
    assert GATE.quantiles(values, shares) == GATE.quantiles(moved, shares)
    assert not set(GATE.quantiles(values, shares)) & set(values)
    assert GATE.quantiles(values, [0.5])[0] == pytest.approx(np.median(values), rel=0.05)
    assert OPEN.quantiles(values, shares) == pytest.approx(np.quantile(values, shares))
    assert np.isnan(GATE.quantiles(values[:10], shares)).all()


def test_rounding_keeps_years_and_shared_values():
    assert GATE.quantiles(np.arange(1950.0, 2001), [0, 0.5, 1]) == [1955, 1975, 1995]
    assert GATE.quantiles(np.repeat([19.99, 249.99], 20), [0, 1]) == [19.99, 249.99]


@pytest.mark.parametrize("lone", [8, 13, 21])
def test_a_histogram_does_not_show_where_a_lone_row_lies(lone):
    def drawn(place):
        return bars(GATE, np.r_[np.repeat([0.0, 1, 28, 29], 30), place], 0, 29)

    assert drawn(lone) == drawn(15)
    assert bars(GATE, np.repeat([1.0, 3], [20, 10]), 1, 3) == [1, 0, 0.5]


@pytest.mark.parametrize("rows", [150, 5000])
def test_dots_stand_for_enough_rows_and_a_lone_row_has_none(rows):
    points = np.r_[np.random.default_rng(0).normal(size=(rows, 2)), [[40, 40], [-30, 5]]]
    drawn = np.array(dots(GATE, points, np.arange(rows + 2) % 2 + 1)[0])
    assert drawn[:, 3].min() >= 5
    assert drawn[:, 3].sum() > 0.7 * rows
    assert np.abs(drawn[:, :2]).max() < 4
    assert not set(drawn[:, 0]) & set(points[:, 0])


@given(st.lists(st.integers(1, 12), min_size=3, max_size=30))
def test_a_pruned_tree_is_a_tree_without_small_leaves(sizes):
    merges = linkage(np.random.default_rng(0).normal(size=(len(sizes), 2)), "ward")
    tree = Dendrogram(linkage=merges, leaf_sizes=sizes, widest_cut_k=2)
    kept, leaves = pruned(GATE, tree)
    assert all(size >= 5 for size in leaves) and sum(leaves) <= sum(sizes)
    assert not kept or is_valid_linkage(np.array(kept, float))
    assert sorted(pruned(OPEN, tree)[1]) == sorted(sizes)


def test_a_few_movers_are_withheld_and_the_other_counts_rounded():
    before = pd.DataFrame({"identifier": list(map(str, range(86))), "segment": np.repeat([1, 2], 43)})
    now = np.repeat([2, 1, 2], [1, 42, 43])
    sizes = [{1: 43, 2: 43}, {1: 42, 2: 44}]
    moves = measure_migration([before.copy()], [before.assign(segment=now, by_previous=now)], sizes)
    assert disclosed_migration(OPEN, moves).counts == [[42, 1], [0, 43]]
    shown = disclosed_migration(GATE, moves)
    assert (shown.counts, shown.stayed, shown.customer_changed) == ([[40, None], [0, 45]], 85, None)


def with_two_apart():
    frame = customers(120)[["spend", "visits", "balance"]]
    apart = pd.DataFrame({"spend": [300.0, 310], "visits": [900, 905], "balance": [-90_000.0, -91_000]})
    return pd.concat([frame, apart], ignore_index=True), {"clean": {"outliers": {"method": "none"}}, **QUICK}


def test_a_small_segment_is_assigned_but_not_described():
    frame, settings = with_two_apart()
    result = segment(frame, settings | {"fit": {"k": 4}})
    small = result.summary["segments"][-1]
    assert (small["size"], small["traits"], small["name"]) == (2, [], "Too few to describe")
    assert result.assignments["segment"].tail(2).tolist() == [4, 4]
    for table in (result.profile, result.centres):
        assert table.iloc[-1, 2:].isna().all() and table.iloc[:-1].notna().all(axis=None)
    assert any("report.min_rows" in warning for warning in result.summary["warnings"])
    assert "segment 4" in result.summary["rows_in_model"]
    # With those two rows in it, the average would give them away by subtraction.
    traits = " ".join(trait for found in result.summary["segments"] for trait in found["traits"])
    assert f"(average {frame['visits'][:-2].mean():.0f})" in traits
    everything = segment(frame, settings | {"fit": {"k": 4}, "report": {"min_rows": 1}})
    assert everything.profile["visits"].iloc[-1] == 902.5
    assert everything.summary["rows_in_model"] is None


def test_the_automatic_k_avoids_segments_that_could_not_be_described():
    frame = customers(240)[["spend", "visits", "balance"]]
    frame = frame[(np.arange(240) % 3 > 0) | (np.arange(240) < 36)]
    assert min(found["size"] for found in segment(frame, QUICK).summary["segments"]) == 12
    summary = segment(frame, {"report": {"min_rows": 20}, **QUICK}).summary
    assert min(found["size"] for found in summary["segments"]) >= 20
    assert "report.min_rows" in summary["k_reason"]


def test_centres_do_not_give_away_a_row_that_was_left_out_of_the_fit():
    frame = customers(120)
    result = segment(pd.concat([frame, frame[:1]]), QUICK)
    assert result.summary["rows"]["fitted"] == 120
    pd.testing.assert_frame_equal(result.centres, result.profile)


def test_a_mean_is_withheld_where_few_rows_make_it():
    frame = customers(150)
    kind, place = np.arange(150) % 3, np.arange(150)
    frame["bonus"] = np.where((kind > 0) | (place < 6), 100.0 + place, np.nan)
    frame["refund"] = np.where((kind > 0) | (place < 6), 100.0 + place * 7 % 31, 0)
    result = segment(
        frame, {"columns": {"features": ["spend", "visits", "balance", "bonus", "refund"]}, **QUICK}
    )
    withheld = result.profile.set_index("segment")[["bonus", "refund"]].isna()
    assert withheld.loc[result.assignments["segment"][0]].all() and withheld.sum().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("fit", "said"),
    [({"method": "average"}, "rows of the data"), ({"distance": "chebyshev"}, "a row of the data")],
)
def test_a_model_that_holds_rows_says_so(fit, said):
    assert said in segment(customers(90), {"fit": fit, **QUICK}).summary["rows_in_model"]


def test_a_rare_misspelling_is_not_quoted():
    frame = customers(150).assign(city=["Lodnon", *["London", "Paris"] * 74, "Paris"])
    [warning] = segment(frame, QUICK).summary["warnings"]
    assert "a rare level for 'London'" in warning
    [warning] = segment(frame, {"report": {"min_rows": 1}, **QUICK}).summary["warnings"]
    assert "'Lodnon' for 'London'" in warning


def test_ranges_of_shares_read_plainly():
    ranges = [(0.25, 0.25), (0, 0.031), (0.968, 1), (0.4, 0.48), (0.3, 0.302)]
    assert [percent_range(*ends) for ends in ranges] == ["25%", "≤4%", "≥96%", "40–48%", "30%"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("total outstanding {} balance at the end of the month", ["loan", "deposit", "card"]),
        ("how satisfied are you with the {} of our customer service?", ["speed", "price"]),
        ("{} of all the orders that were placed in the last twelve months", ["sum", "count"]),
        ("value of all the orders that were placed in the year {}", ["2023", "2024"]),
        ("您对我们公司在过去十二个月中提供的{}服务的总体满意程度如何请打分", ["配送", "售后"]),
    ],
)
def test_shortened_labels_keep_the_words_that_differ(pattern, words):
    short = shortened({word: pattern.format(word) for word in words} | {"age": "age"}, 26)
    assert all(word in label and len(label) <= 26 for word, label in short.items())


@pytest.mark.parametrize("giants", [[987_654.0], [-4e6], [3e6, 8e5, 5e7]])
def test_values_that_dwarf_their_segment_count_in_no_mean(giants):
    frame = customers(300).drop(columns="joined")
    frame.loc[np.arange(len(giants)) * 3, "spend"] = giants
    result = segment(frame, {**QUICK, "profile": {"amounts": ["spend"]}})
    others = frame["spend"].mask(frame["spend"].isin(giants)).groupby(result.assignments["segment"].to_numpy())
    np.testing.assert_allclose(result.profile["spend"], others.mean())
    np.testing.assert_allclose(result.centres["spend"], others.mean())
    np.testing.assert_allclose([found["totals"]["spend"] for found in result.summary["segments"]], others.sum())
    assert any("dwarf the rest" in warning for warning in result.summary["warnings"])


def test_a_dwarfed_column_that_only_describes_is_no_warning():
    frame = customers(300).drop(columns="joined").assign(ratio=[1e6, *np.linspace(1, 2, 299)])
    result = segment(frame, {**QUICK, "columns": {"describe": ["ratio"]}})
    assert [column.name for column in result._chain.takes("export", "profile").dwarfed] == ["ratio"]
    assert not any("dwarf" in warning for warning in result.summary["warnings"])


@pytest.mark.parametrize("rows", [60, 300, 3000])
def test_an_ordinary_long_tail_dwarfs_nothing(rows):
    random = np.random.default_rng(rows)
    tails = [random.lognormal(0, 1, rows) for _ in range(40)] + [random.poisson(0.3, rows) * 1.0]
    thirds = [np.array_split(values.argsort(), 3) for values in tails]
    assert not any(GATE.dwarfing(*pair).any() for pair in zip(tails, thirds, strict=True))
    assert not OPEN.dwarfing(np.append(tails[0], 1e9), [np.arange(rows + 1)]).any()
