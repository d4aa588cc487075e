"""Workbooks, Parquet and frames, whose cells have types of their own."""

from datetime import datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from odf import opendocument
from odf import table as ods
from odf import text as ods_text
from support import customers

from segmentry import read_table, segment
from segmentry.config.table import ReadSettings
from segmentry.ingest import workbook
from segmentry.ingest.notation import Notation
from segmentry.ingest.table import read_file, type_frame

READ = ReadSettings()


def sheet_of(path, cells, form="General", stray=None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "x"])
        sheet.write_column(1, 0, [f"C{n}" for n in range(len(cells))])
        sheet.write_column(1, 1, cells, book.add_format({"num_format": form}))
        if stray:
            sheet.write(stray, 7)
    return path


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576", "B1048576", "A900000", "C500", "F12", "XFD3"])
def test_a_stray_cell_is_no_row_or_column(tmp_path, stray):
    path = sheet_of(tmp_path / "t.xlsx", [n + 0.5 for n in range(300)], stray=stray)
    assert workbook.is_sparse(path) == (stray not in ("C500", "F12"))
    assert read_table(path).to_dict("list") == {
        "id": [f"C{n}" for n in range(300)],
        "x": [n + 0.5 for n in range(300)],
    }


@pytest.mark.parametrize(
    ("form", "values"), [("0%", [7, 12.5, 100]), ("0.0%", [7, 12.5, 100]), ('0"%"', [0.07, 0.125, 1])]
)
def test_a_percentage_is_what_the_sheet_shows(tmp_path, form, values):
    assert read_table(sheet_of(tmp_path / "t.xlsx", [0.07, 0.125, 1], form))["x"].tolist() == values


def test_a_percentage_in_ods(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), ods.Table(name="Data")
    for value in ["x", 0.07, 0.125]:
        row = ods.TableRow()
        cell = (
            ods.TableCell(valuetype="string")
            if value == "x"
            else ods.TableCell(valuetype="percentage", value=value)
        )
        cell.addElement(ods_text.P(text=value))
        row.addElement(cell)
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "t.ods")
    assert read_table(tmp_path / "t.ods")["x"].tolist() == [7, 12.5]


@pytest.mark.parametrize(("unit", "values"), [("", [0.25, 0.5]), ("%", [25, 50])])
def test_a_model_gets_percentages_as_in_its_fit(tmp_path, unit, values):
    path, given = sheet_of(tmp_path / "t.xlsx", [0.25, 0.5], "0%"), {"x": Notation(unit=unit)}
    assert read_file(path, READ, {}, pa.concat_tables, notations=given)[0]["x"].to_pylist() == values
    assert type_frame(read_table(path), READ, {}, given)[0]["x"].tolist() == values


def test_a_duration_is_the_same_in_every_format(tmp_path):
    spans = [timedelta(seconds=989), timedelta(hours=26), timedelta(seconds=5)]
    frame = pd.DataFrame({"x": spans, "n": [1, 5, 3]})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True, date_format="iso")
    sheet_of(tmp_path / "t.xlsx", spans, "[h]:mm:ss")
    for table in [*map(read_table, sorted(tmp_path.iterdir())), type_frame(frame, READ, {})[0]]:
        assert table["x"].tolist() == [989, 93_600, 5]
    assert read_table(sheet_of(tmp_path / "t.xlsx", [time(0, 16, 29), time(1, 5)], "h:mm:ss"))[
        "x"
    ].tolist() == [989, 3_900]


def test_parts_count_durations_alike(tmp_path):
    for part, span in enumerate(["6h", "3D"]):
        pd.DataFrame({"x": pd.to_timedelta([span])}).to_parquet(tmp_path / f"{part}.parquet")
    assert read_table(tmp_path)["x"].tolist() == [21_600, 259_200]


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 11, 2), pd.Index([9, 4, 7]), pd.Index(["a", "b", "c"])])
def test_a_named_index_is_the_first_column(tmp_path, index):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5]}, index.rename("customer"))
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (read_table(tmp_path / "t.parquet"), type_frame(frame, READ, {})[0]):
        assert list(table.to_dict("list").items()) == [("customer", list(index)), ("x", [1.5, 2.5, 3.5])]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (pa.array([b"Z\xc3\xbcrich", b"Oslo"]), ["Zürich", "Oslo"]),
        (pa.array([b"\xff\x00", b"\x01\x02"], pa.binary(2)), ["ff00", "0102"]),
        (pa.array([Decimal("1.25"), Decimal("-0.5")], pa.decimal32(5, 2)), [1.25, -0.5]),
        (pa.array([Decimal(7), Decimal(8)], pa.decimal64(10, 0)), [7, 8]),
        (pa.array([Decimal(7), Decimal(8)], pa.decimal128(3, 0)), [7, 8]),
        (pa.array([Decimal("1e-9"), Decimal(0)], pa.decimal128(38, 18)), [1e-9, 0]),
        (pa.array([{"a": {"b": 1}}, {"a": {"b": 2}}]), [1, 2]),
        (
            pa.array([datetime(9999, 12, 31), datetime(2024, 1, 31)]),
            [datetime(9999, 12, 31), datetime(2024, 1, 31)],
        ),
    ],
)
def test_parquet_types(tmp_path, column, values):
    pq.write_table(pa.table({"x": column}), tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    name = "x.a.b" if pa.types.is_struct(column.type) else "x"
    assert read_table(tmp_path / "t.parquet").to_dict("list") == {name: values}


@pytest.mark.parametrize(("name", "types"), [("customer_id", {}), ("who", {"who": "text"})])
@pytest.mark.parametrize("last", [7.0, None])
def test_ids_stored_as_doubles_keep_their_digits(name, types, last):
    table, _ = type_frame(pd.DataFrame({name: [12_345_678_901.0, last]}), READ, types)
    assert str(table[name][0]) == "12345678901"


def test_ordered_categories(tmp_path):
    levels = ["low", "mid", "high"]
    frame = pd.DataFrame(
        {"x": pd.Categorical(["high", "low"], levels, ordered=True), "y": pd.Categorical(["a", "b"])}
    )
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (frame, read_table(tmp_path / "t.parquet")):
        assert type_frame(table, READ, {})[1].scales == {"x": levels}


def test_a_named_index_identifies_the_rows_in_a_fit_and_in_scoring():
    frame = customers(60).astype({"joined": str})
    frame = frame.set_index(frame.columns[0])
    result = segment(frame, {"fit": {"k": 2}})
    for assignments in (result.assignments, result.model.predict(frame)):
        assert assignments[frame.index.name].tolist() == frame.index.tolist()
