"""What is read in bulk must equal what is read with care."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from segmentry import SegmentryError, read_table
from segmentry.clean.hashing import hash_identifiers, hash_rows
from segmentry.ingest import delimited
from segmentry.ingest.cells import BLANKS, Cells
from segmentry.ingest.convert import convert
from segmentry.ingest.dates import read_dates
from segmentry.ingest.plans import Plan
from segmentry.ingest.survey import MARKERS
from segmentry.ingest.text_bytes import matches

ROWS = 30_000


def moments(count, seed=0):
    rng = np.random.default_rng(seed)
    return pd.Series(np.datetime64("1965-01-01", "us") + rng.integers(0, 2 * 10**15, count).astype("m8[us]"))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%fZ"),
        *("%Y-%m-%d %H:%M:%S+02:00", "%Y-%m-%d %H:%M:%S UTC", "%d.%m.%Y %H:%M", "%-d/%-m/%Y %H:%M:%S"),
        *("%d %b %Y %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%-d/%-m/%Y %-H:%M", "%d-%b-%Y %-I:%M:%S %p"),
    ],
)
def test_dates_in_bulk_equal_those_read_one_by_one(form):
    written = pa.array(moments(300).dt.strftime(form).mask(np.arange(300) % 7 == 0), pa.string())[1:]
    cells = Cells(written)
    assert cells.times is not None or cells.day_and_clock
    np.testing.assert_array_equal(convert(cells, Plan("date")).to_numpy(False), read_dates(written).day_first)


@pytest.mark.parametrize(
    "cell", ["2024-02-30", "2024-01-31 09", "0000-01-01", "2024-01-31 09:30 10:00", "soon"]
)
def test_one_cell_that_is_no_date_is_blank_and_the_rest_are_read(cell):
    read = convert(Cells(pa.array(["2024-01-31 09:30"] * 80 + [cell])), Plan("date"))
    assert read.to_pylist() == [pd.Timestamp("2024-01-31 09:30")] * 80 + [None]


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    """Several batches, each large enough to be judged by a sample."""
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 900_000)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "order_id": [f"O{row // 2:06}" for row in range(ROWS)],
            "shop": rng.choice(["Nord", "Süd", "none"], ROWS),
            "sold": moments(ROWS).dt.floor("s"),
            "quantity": rng.integers(-2, 300, ROWS),
            "price": rng.lognormal(3, 1, ROWS).round(2),
        }
    )

    def written(*last_lines, **changed):
        path = tmp_path / "ledger.csv"
        path.write_text(
            frame.assign(**changed).to_csv(index=False) + "".join(f"{line}\n" for line in last_lines)
        )
        assert path.stat().st_size > delimited.BLOCK_BYTES
        return path

    return frame, written


def test_a_clean_file_is_read_as_pandas_reads_it(ledger):
    frame, written = ledger
    pd.testing.assert_frame_equal(read_table(written()), frame)


@pytest.mark.parametrize(("blank", "decimal"), [("NA", "."), ("\\N", "."), ("", ","), ("NULL", ",")])
def test_marked_blanks_and_decimal_commas_are_read_in_bulk(ledger, tmp_path, blank, decimal):
    frame = ledger[0].copy()
    for step, name in enumerate(["sold", "quantity", "price"], 5):
        frame[name] = frame[name].mask(frame.index % step == 0)
    text = frame.to_csv(sep=";", index=False, na_rep=blank, decimal=decimal)
    prices = Cells(pa.array([line.split(";")[-1] or None for line in text.splitlines()[1:]]))
    assert (prices.unmarked or prices).in_bulk
    total = f"Total;;;{frame['quantity'].sum():.0f};{frame['price'].sum():.2f}\n".replace(".", decimal)
    (tmp_path / "t.csv").write_text(text + total)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv"), frame)


def test_every_blank_that_is_read_in_bulk_is_a_marker():
    assert matches(BLANKS, f"(?i)^({MARKERS})$").all()


def test_junk_in_the_last_lines_is_found(ledger):
    frame, written = ledger
    total = f"Total,,,{frame['quantity'].sum()},{frame['price'].sum():.2f}"
    read = read_table(written(' O9 ,#N/A,31 Jan 2024,n/a,"1,204.50"', ",".join(frame), "Source: the tills"))
    pd.testing.assert_frame_equal(read[:-1], frame, check_dtype=False)
    last = read.iloc[-1]
    assert last[["order_id", "sold", "price"]].tolist() == ["O9", pd.Timestamp("2024-01-31"), 1204.5]
    assert last[["shop", "quantity"]].isna().all()
    pd.testing.assert_frame_equal(read_table(written(total)), frame)


def test_values_below_many_words_are_still_seen(ledger):
    frame, written = ledger
    late = np.arange(ROWS) >= 0.3 * ROWS
    read = read_table(written(sold=frame["sold"].dt.strftime("%d %b %Y").where(late, "Never")))
    pd.testing.assert_series_equal(read["sold"], frame["sold"].dt.floor("D").where(late))


def test_a_few_words_among_early_markers_do_not_make_a_column_text(ledger):
    frame, written = ledger
    late, words = np.arange(ROWS) >= ROWS / 2, np.where(np.arange(ROWS) % 101, "NULL", "pending")
    read = read_table(written(price=frame["price"].astype(str).where(late, words)))
    pd.testing.assert_series_equal(read["price"], frame["price"].where(late))


def test_padded_numbers_at_the_end_keep_a_key_as_written(ledger):
    keys = [*map(str, range(1, ROWS)), "007"]
    assert read_table(ledger[1](order_id=keys))["order_id"].tolist() == keys


def test_a_quote_that_swallows_a_block_is_named(ledger):
    frame, written = ledger
    path = written()
    lines = path.read_text().splitlines(keepends=True)
    lines[len(frame) // 10] = '"' + lines[len(frame) // 10]
    path.write_text("".join(lines))
    with pytest.raises(SegmentryError, match="quotation mark"):
        read_table(path)


def test_hashes_tell_cells_apart_whatever_their_batch():
    rng = np.random.default_rng(2)
    cells = pd.Series(
        ["".join(rng.choice(list("ab\0é"), size)) for size in rng.integers(0, 60, 3_000)], dtype="str"
    )
    hashes = hash_identifiers(cells)
    assert len(set(hashes)) == cells.nunique()
    assert [hash_identifiers(cells[row : row + 1])[0] for row in range(60)] == list(hashes[:60])
    whole, with_blank = (
        pd.DataFrame({"a": [1, 2], "b": [2, 1]}),
        pd.DataFrame({"b": [2, None], "a": [1.0, 2.0]}),
    )
    assert hash_rows(whole)[0] == hash_rows(with_blank)[0] != hash_rows(whole)[1]
