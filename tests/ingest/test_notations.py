"""With a model's notations, a row reads the same alone as in any batch."""

import pandas as pd
import pytest

from segmentry import SegmentryError
from segmentry.config.table import ReadSettings
from segmentry.ingest.notation import Notation
from segmentry.ingest.table import type_frame

READ = ReadSettings()
WRITTEN = pd.DataFrame(
    {
        "thousands": ["804", "3.790", "7.686", "1.009", "12"],
        "latitude": ["12.55", "1.25", "3.125", "7.5", "1"],
        "joined": ["25/03/2024", "01/02/2024", "03/04/2024", "45322", "12/12/2023"],
        "dob": ["25/03/35", "01/02/76", "01/02/99", "01/02/38", "01/02/04"],
        "order_date": ["45322", "45400", "45401.5", "0", "45000"],
        "created": ["1706693400123", "1600000000000", "0", "2100000000000", "1706693400000"],
        "signup": ["20240131", "20231201", "20220505", "20210101", "99991231"],
        "call": ["1:05", "1:02:03", "12:30", "0:07", "3:00"],
        "tenure": ["300 days 00:00:00", "0 days 06:00:00", "2 days", "9 days 12:00:00", "1 days"],
        "earned": ["5 pts", "12 pts", "7 pts", "100 pts", "3"],
        "profit": ["$-", "$5.50", "$1,200", "$-", "($3.00)"],
    }
)


def read_with(cells, notation, kind="number", read=READ, **others):
    table, _ = type_frame(pd.DataFrame({"x": cells, **others}), read, {"X": kind}, {"X": notation})
    return table["x"].tolist()


def test_each_row_alone_reads_as_in_the_fit():
    whole, reading = type_frame(WRITTEN, READ, {})
    assert (whole["thousands"][2], set(reading.notations)) == (7_686, set(WRITTEN))
    for row in range(len(WRITTEN)):
        alone, again = type_frame(WRITTEN[row : row + 1], READ, reading.kinds, reading.notations)
        pd.testing.assert_frame_equal(alone.set_axis([row]), whole[row : row + 1], check_dtype=False)
        assert {name: n.unit for name, n in again.notations.items()} == {
            n: v.unit for n, v in reading.notations.items()
        }


def test_settings_and_clear_cells_come_before_the_notation():
    comma = Notation(learned=True, decimal=",")
    assert read_with(["7.686"], comma) == [7_686]
    assert read_with(["7.686"], comma, read=ReadSettings(decimal=".")) == [7.686]
    assert read_with(["7.686", "1.5"], comma) == [7.686, 1.5]
    assert read_with(["7.686"], comma, other=["1.5"]) == [7.686]


@pytest.mark.parametrize(
    ("cell", "found", "given"), [("5 EUR", "EUR", "$"), ("5 lb", "lb", "kg"), ("5%", "%", "£")]
)
def test_another_unit_is_a_stop(cell, found, given):
    with pytest.raises(SegmentryError) as stop:
        read_with([cell], Notation(learned=True, unit=given))
    assert f"is in {found}, but the model was fitted on {given}" in str(stop.value)
    assert read_with([cell], Notation(learned=True)) == [5]


@pytest.mark.parametrize(("cell", "given"), [("5 EUR", "€"), ("$5", "USD"), ("5", "kg"), ("5 Years", "year")])
def test_the_same_unit_is_none(cell, given):
    assert read_with([cell], Notation(learned=True, unit=given)) == [5]


def test_a_plain_notation_reads_as_format_1_did():
    assert read_with(["25/03/40", "25/03/41"], Notation(), "date") == [
        pd.Timestamp(year, 3, 25) for year in (2040, 1941)
    ]
    assert read_with(pd.to_timedelta(["6h", "12h"]), Notation()) == [0.25, 0.5]
    assert pd.isna(read_with(["$-", "$5", "$6"], Notation())[0])


def test_a_frame_keeps_what_its_file_showed(read, tmp_path):
    rows = [f'C{n},{n}.5,00:0{n % 9}:10,"{["1,3", "3"][n % 2]}"' for n in range(20)]
    table, reading = read(
        ["Report", "id,spend,call,used", ",EUR,time,", "C50,ask,00:00:01,1", *rows, "Total,7,,"]
    )
    table.copy().to_parquet(tmp_path / "t.parquet")
    assert reading.junk and reading.warnings and reading.labels
    assert type_frame(pd.read_parquet(tmp_path / "t.parquet"), READ, {})[1] == reading.replace(part_rows=[])
    fewer = type_frame(pd.concat([table[:5], table[9:]]).drop(columns="call"), READ, {})[1]
    assert (fewer.junk, list(fewer.notations)) == ({}, ["spend"])
    assert not any("'call'" in note for note in fewer.notes)


def test_a_model_overrules_the_guesses_of_read_table(read):
    table, _ = read(["call,order_date,dob,created", *["06:00:00,45322,25/03/35,1706693400123"] * 3])
    types = {"call": "number", "order_date": "number", "dob": "date", "created": "number"}
    again, _ = type_frame(table, READ, types, dict.fromkeys(types, Notation()))
    assert again.iloc[0].tolist() == [0.25, 45_322, pd.Timestamp("2035-03-25"), 1_706_693_400_123]
    with pytest.raises(SegmentryError, match="decimal=','"):
        type_frame(read(["id,x", "a,7.686", "b,8.473"])[0], READ, {}, {"x": Notation(decimal=",")})
