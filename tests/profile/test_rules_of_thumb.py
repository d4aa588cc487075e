"""Rules of thumb, applied to the raw table as a reader would."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from support import QUICK

from segmentry import segment
from segmentry.profile.disclosure import Gate
from segmentry.profile.rules_of_thumb import RuleOfThumb, _measured

ANSWERS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
CONDITION = re.compile(
    r"(\w+)(?: \(.+\))? (≤|>|is before|is on or after|is not ticked|is ticked|is not|is|includes|lacks) ?(.*)"
)


def meets(frame, rule):
    met = pd.Series(True, frame.index)
    for text in rule.split(" and "):
        name, test, value = CONDITION.fullmatch(text).groups()
        cells = frame[name]
        if test in "≤>":
            cut = float(value.replace(",", "").replace("−", "-"))
            met &= cells > cut if test == ">" else cells <= cut
        elif test in ("is before", "is on or after"):
            met &= (cells < value) == (test == "is before")
        elif test in ("includes", "lacks"):
            met &= cells.str.lower().str.contains(value.lower()) == (test == "includes")
        else:
            holds = cells.isin(re.split(", | or ", value)) if value else cells.notna()
            met &= holds != ("not" in test)
    return met


def table(column, rows=300):
    """Two groups that overlap, and that one column tells best."""
    chance = np.random.default_rng(0)
    group = np.arange(rows) % 2
    level = np.clip(group + chance.normal(0, 0.3, rows), 0, 1)
    options = np.array(["Email;Phone", "Email", "Email;Post", "Post;Phone", "Post"])
    cells = {
        "avg_amt": np.where(np.arange(rows) % 15, 40 + 30 * group + chance.normal(0, 9, rows), 9999).round(1),
        "joined": pd.Timestamp("2023-06-30")
        - pd.to_timedelta((900 * level + chance.integers(0, 200, rows)).round(), "D"),
        "opinion": ANSWERS[(4 * level).round().astype(int)],
        "plan": np.array(["Basic", "Plus", "Pro"])[(2 * level).round().astype(int)],
        "tea": np.where(level > 0.5, "Tea", None),
        "channels": options[(4 * level).round().astype(int)],
    }
    noisy = {name: group + chance.normal(0, 0.9, rows) for name in "ab"}
    return pd.DataFrame({column: cells[column], **noisy, "share": chance.uniform(0.5, 2, rows)})


@pytest.mark.parametrize("column", ["avg_amt", "joined", "opinion", "plan", "tea", "channels"])
def test_figures_are_those_of_the_rule_on_the_raw_table(column):
    frame, weighted = table(column), column == "plan"
    columns = {"features": [column, "a", "b"], "weights": {column: 4}} | (
        {"case_weight": "share"} if weighted else {}
    )
    result = segment(frame, QUICK | {"columns": columns, "fit": {"k": 2}, "report": {"min_rows": 1}})
    weights = frame["share"] if weighted else pd.Series(1, frame.index)
    assert result.rules["rule"].str.contains(column).all()
    for rule in result.rules.itertuples():
        met, member = meets(frame, rule.rule), result.assignments["segment"] == rule.segment
        assert rule.precision == pytest.approx(np.average(member[met], weights=weights[met]))
        assert rule.coverage == pytest.approx(np.average(met[member], weights=weights[member]))


def measured(hits, missed, strays):
    met, member = (
        np.repeat(marks, [hits, missed, strays]) for marks in ([True, False, True], [True, True, False])
    )
    return _measured(RuleOfThumb(segment=1), met, member, np.ones(len(met)), Gate(5))


def test_few_rows_get_wilsons_range_and_many_get_none():
    wilson = binomtest(30, 42).proportion_ci(method="wilson")
    assert measured(30, 12, 0).coverage_range == pytest.approx(tuple(wilson), abs=1e-4)
    assert measured(3000, 1200, 0).coverage_range is None


def test_a_few_exceptions_cannot_be_counted_from_the_figures():
    rules = [measured(40 - missed, missed, strays) for missed in range(1, 5) for strays in range(1, 5)]
    assert all(rule == rules[0] for rule in rules)
    assert rules[0].coverage_range[0] < 36 / 40 < 39 / 40 < rules[0].coverage_range[1]


def test_a_figure_is_within_two_points_of_the_truth_or_its_range_holds_it():
    chance = np.random.default_rng(0)
    for trial in range(300):
        counts = [int(10 ** chance.uniform(0.8, 3)), *chance.integers(0, 7, 2), 200]
        met, member = (np.repeat(marks, counts).astype(bool) for marks in ([1, 0, 1, 0], [1, 1, 0, 0]))
        weights = chance.lognormal(0, trial % 3, len(met))
        rule = _measured(RuleOfThumb(segment=1), met, member, weights, Gate(5))
        hits = weights[met & member].sum()
        for truth, stated, ends in [
            (hits / weights[met].sum(), rule.precision, rule.precision_range),
            (hits / weights[member].sum(), rule.coverage, rule.coverage_range),
        ]:
            low, high = ends or (stated - 0.02, stated + 0.02)
            assert low <= min(truth, stated) and max(truth, stated) <= high + 1e-9
