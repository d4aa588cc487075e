"""The candidates for other k: over the cards' rows, under letters that last."""

from itertools import pairwise

import numpy as np
import pytest
from support import QUICK, customers

from segmentry import segment
from segmentry.export.report_data import ReportData
from segmentry.report import tables


def report_of(table, settings, folder):
    result = segment(table, QUICK | settings)
    result._chain.run("export", version=folder)
    return ReportData.load(folder / "report.json"), result.assignments["segment"]


@pytest.fixture(scope="module")
def table():
    """With repeats, blanks and weights, so that the fitted rows are not those of the cards."""
    table = customers().drop(range(0, 120, 3))
    table.loc[1:90:3, "balance"] = np.nan
    return table.iloc[np.r_[:200, :30]].assign(weight=lambda own: np.where(own["visits"] > 60, 3.0, 1.0))


SETTINGS = {
    "clean": {"blanks": "drop"},
    "columns": {"case_weight": "weight", "features": ["spend", "visits", "balance"]},
}


def test_every_k_is_over_the_cards_rows_and_keeps_its_letters(table, tmp_path):
    report, _ = report_of(table, SETTINGS | {"fit": {"method": "kmeans", "k": 4}}, tmp_path / "four")
    own = report.candidates[4]
    assert own.sizes[:-1] == [report.segments[number].share for number in own.segments]
    three = segment(table, QUICK | SETTINGS | {"fit": {"method": "kmeans", "k": 3}}).assignments["segment"]
    groups = table.groupby(three.to_numpy())
    shares = groups["weight"].sum() / table["weight"].sum()
    means = groups.apply(lambda rows: np.average(rows["visits"], weights=rows["weight"]))
    order = np.argsort(report.candidates[3].means["visits"][:-1])
    assert np.array(report.candidates[3].sizes)[order] == pytest.approx(shares.iloc[means.argsort()], abs=1e-4)
    assert np.array(report.candidates[3].means["visits"])[order] == pytest.approx(np.sort(means), abs=0.51)
    shown = [found for found in report.candidates.values() if found]
    for coarser, finer in pairwise(shown):
        assert finer.letters[: len(coarser.letters)] == coarser.letters
    # The planted groups lie far apart in visits, so a letter that stays with its group keeps its mean.
    assert own.means["visits"][:3] == pytest.approx(report.candidates[3].means["visits"][:3], rel=0.25)
    assert tables.candidates_side_by_side(report)[4].dropna().tolist() == own.sizes[:-1]
    assert report.phrases["visits"] == ["many visits", "few visits"]


def test_the_published_k_shows_the_edited_segments(table, tmp_path):
    edit = {"merge": [[1, 2]], "split": {3: 2}}
    report, placed = report_of(table, SETTINGS | {"fit": {"method": "kmeans", "k": 3}, "edit": edit}, tmp_path)
    shares, own = table["weight"].groupby(placed.to_numpy()).sum() / table["weight"].sum(), report.candidates[3]
    assert dict(zip(own.segments, own.sizes, strict=False)) == pytest.approx(shares.to_dict())
