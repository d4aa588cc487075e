import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import QUICK, customers, prepared

from segmentry import segment
from segmentry.clean.cleaning import FrameRows
from segmentry.clean.sample import choose_rows
from segmentry.clean.spill import by_hash

FRAME = customers().assign(spend=lambda f: f.spend.mask(f.index < 4, 1e6).mask(f.index.isin([10, 11, 12])))


@pytest.mark.parametrize("method", ["percentile", "iqr", "zscore"])
def test_dropped_rows_are_counted_flagged_and_still_assigned(method):
    spend = FRAME.spend
    bound = {
        "percentile": spend.quantile(0.99 - 0.02),
        "iqr": spend.quantile(0.75) + 1.5 * stats.iqr(spend.dropna()),
        "zscore": spend.mean() + 3 * spend.std(ddof=0),
    }[method]
    outliers = {"method": method, "side": "upper", "action": "drop", "columns": ["spend"]}
    settings = {
        "clean": {
            "blanks": "drop",
            "outliers": outliers | ({"threshold": 97} if method == "percentile" else {}),
        }
    }
    result = segment(FRAME, settings | QUICK)
    flags = result.assignments["flags"]
    assert flags.str.contains("left_out_outlier").equals(spend > bound)
    assert flags.str.contains("left_out_blank").equals(spend.isna())
    assert result.summary["rows"] == {"read": 240, "fitted": (spend <= bound).sum(), "assigned": 240}
    assert result.assignments["segment"].min() == 1
    entry = next(entry for entry in prepared(FRAME, settings)[1].repair_log if entry.repair == "Outliers")
    assert entry.rows == (spend > bound).sum()
    assert entry.shares["spend"] == pytest.approx(spend[spend > bound].sum() / spend.sum())


def test_only_a_whole_row_with_its_identifier_is_a_duplicate():
    frame = customers()
    twins = pd.concat(
        [frame, frame[:2], frame[2:5].assign(customer_id=list("abc")), frame[5:6].assign(visits=1)]
    )
    result = segment(twins, QUICK)
    assert np.flatnonzero(result.assignments["flags"].str.contains("duplicate")).tolist() == [240, 241]
    assert any("1 row" in warning and "identifier" in warning for warning in result.summary["warnings"])
    assert segment(twins.drop(columns="customer_id"), QUICK).summary["rows"]["fitted"] == 246


def test_levels_merge_by_case_spacing_and_mapping():
    frame = customers().assign(
        city=["New York", " new  york", "London"] * 79 + ["Lodnon", "NEW YORK", "London"]
    )
    assert prepared(frame)[1].misspellings == {"city": {"Lodnon": "London"}}
    merged = prepared(frame, {"columns": {"merge": {"city": {"lodnon": "London"}}}})[1]
    assert list(merged.labels["city"]) == ["new york", "london"]


def test_impossible_values_become_blanks():
    frame = customers().assign(visits=lambda f: f.visits.mask(f.index == 7, -1))
    flags = segment(frame, {"columns": {"valid": {"visits": {"min": 0}}}, **QUICK}).assignments["flags"]
    assert np.flatnonzero(flags.str.contains("filled")).tolist() == [7]


def test_dates_count_back_from_the_drops_own_date():
    frame = customers()
    later = frame.assign(joined=frame.joined + pd.Timedelta(days=31))
    first, second = prepared(frame), prepared(later)
    assert first[2].parser.as_of == frame.joined.max().date()
    np.testing.assert_array_equal(first[3].points, second[3].points)


def test_a_sample_keeps_the_share_of_repeated_rows():
    rows = FrameRows(pd.DataFrame({"level": np.arange(300_000) % 5}))
    positions, repeats = choose_rows(rows, 300_000, width=3)
    assert np.bincount(positions % 5).tolist() == [20_000] * 5
    assert len(repeats) == 300_000 - 5


def test_sorting_through_temporary_files_equals_a_stable_sort():
    random = np.random.default_rng(1)
    hashes = random.choice(random.integers(2**64, size=400_000, dtype=np.uint64), 700_000)
    places = np.split(np.arange(len(hashes)), [0, 5, 5, 300_000])
    found = np.concatenate(list(by_hash({"hash": hashes[rows], "place": rows} for rows in places)))
    np.testing.assert_array_equal(found["place"], np.argsort(hashes, kind="stable"))
