"""A file as people really save it reads the same as a clean one."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from support import customers

from segmentry import read_table
from segmentry.config.table import ReadSettings
from segmentry.ingest import delimited
from segmentry.ingest.table import read_file

TABLE = customers(40)
CLEAN = TABLE.to_csv(index=False)


def written(column, form):
    return TABLE.assign(**{column: TABLE[column].map(form)})


def european(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def accounting(value):
    return f"(${-value:,.0f})" if value < 0 else f"${value:,.0f}"


def total_of(rows, label="Total"):
    return f"{label},{rows.spend.sum():.2f},{rows.visits.sum()},{rows.balance.sum()},,"


TEXTS = {
    "semicolons": TABLE.to_csv(index=False, sep=";"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "sep line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "titles": "Customer report\nExported:,2024-05-01\n\n" + CLEAN,
    "padded titles": "Customer report,,,,,\n,,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n0005", "\n\n,,,,,\n0005") + "\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "totals": CLEAN + f"Total,{TABLE.spend.sum():.2f},,,,\n",
    "unlabelled totals": CLEAN + f",{TABLE.spend.sum():.2f},{TABLE.visits.sum()},{TABLE.balance.sum()},,\n",
    "totals on top": CLEAN.replace("\n", f"\n{total_of(TABLE)}\n", 1),
    "subtotals": CLEAN.replace("\n0021", f"\n{total_of(TABLE[:20], 'Subtotal')}\n0021"),
    "footnote": CLEAN + "\nSource: the warehouse\n",
    "underlined": CLEAN.replace("\n", "\n---,-,---,---,,---\n", 1),
    "units": CLEAN.replace("\n", "\n,EUR,per year,EUR,,\n", 1),
    "header again": CLEAN.replace("\n0021", f"\n{CLEAN.splitlines()[0]}\n0021"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": TABLE.to_csv(index=False, quoting=1).replace(',"', ', "'),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": written("spend", "{:,.2f}".format).to_csv(index=False),
    "European thousands": written("spend", european).to_csv(index=False, sep=";"),
    "spaced thousands": written("balance", lambda v: f"{v:,.0f}".replace(",", "\xa0")).to_csv(index=False),
    "currency": written("spend", lambda v: f"{european(v)} €").to_csv(index=False),
    "percent": written("visits", "{}%".format).to_csv(index=False),
    "accounting": written("balance", accounting).to_csv(index=False),
    "trailing minus": written("balance", lambda v: f"{abs(v):.0f}{'-' * (v < 0)}").to_csv(index=False),
    "day first": TABLE.to_csv(index=False, date_format="%d/%m/%Y"),
    "month first": TABLE.to_csv(index=False, date_format="%m/%d/%y"),
    "dotted dates": TABLE.to_csv(index=False, date_format="%d.%m.%Y"),
    "named months": TABLE.to_csv(index=False, date_format="%d-%b-%Y"),
    "compact dates": TABLE.to_csv(index=False, date_format="%Y%m%d"),
    "timestamps": TABLE.to_csv(index=False, date_format="%Y-%m-%dT00:00:00+01:00"),
}


def assert_same(path, expected=TABLE):
    pd.testing.assert_frame_equal(read_table(path), expected, check_dtype=False)


@pytest.mark.parametrize("form", TEXTS)
def test_text_forms(tmp_path, form):
    (tmp_path / "t.csv").write_bytes(TEXTS[form].encode())
    assert_same(tmp_path / "t.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    assert_same(tmp_path / "t.csv")


def test_cyrillic_code_page(tmp_path):
    table = written("city", {"Zürich": "Москва", "Oslo": "Казань", "NA": "Самара"})
    table.to_csv(tmp_path / "t.csv", index=False, encoding="cp1251")
    assert_same(tmp_path / "t.csv", table)


def test_gzip_parquet_and_json_lines(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    TABLE.astype({"city": "category"}).to_parquet(tmp_path / "t.parquet")
    TABLE.to_json(tmp_path / "t.jsonl", orient="records", lines=True, date_format="iso")
    for name in ("t.csv.gz", "t.parquet", "t.jsonl"):
        assert_same(tmp_path / name)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_description_sheet_comes_first(tmp_path, suffix):
    with pd.ExcelWriter(tmp_path / f"t.{suffix}") as book:
        pd.DataFrame({"field": list(TABLE), "meaning": "as it says"}).to_excel(book, sheet_name="About")
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_same(tmp_path / f"t.{suffix}")


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for line, row in enumerate([list(TABLE), *TABLE.astype({"joined": str}).to_numpy().tolist()]):
        for place, cell in enumerate(row):
            sheet.write(line, place, cell)
    book.save(tmp_path / "t.xls")
    assert_same(tmp_path / "t.xls")


def test_parts_agree_on_types_and_keep_their_partition(tmp_path):
    for region, codes in [("north", ["17", "18"]), ("south", ["A1", None])]:
        (tmp_path / f"region={region}").mkdir()
        pd.DataFrame({"code": codes, "x": [1, 2]}).to_parquet(tmp_path / f"region={region}" / "part-0.parquet")
    table = read_table(tmp_path)
    assert table["code"].tolist()[:3] == ["17", "18", "A1"]
    assert table["region"].tolist() == ["north", "north", "south", "south"]


def test_junk_cells_are_counted_blanks(tmp_path):
    table = TABLE.astype({"spend": object})
    table.loc[3:7, "spend"] = ["#N/A", "?", "inf", "NA", "ask Ann"]
    table.to_csv(tmp_path / "t.csv", index=False)
    assert_same(tmp_path / "t.csv", TABLE.assign(spend=TABLE.spend.mask(TABLE.index.isin(range(3, 8)))))
    assert read_file(tmp_path / "t.csv", ReadSettings(), {}, list)[1].junk == {"spend": 5}


def test_identifiers_come_back_as_written(tmp_path):
    keys = {
        "a": ["0001", "0002", "0003"],
        "b": [f"123456789012345678{n}" for n in "123"],
        "id": ["1.0", "2.0", "3.0"],
    }
    pd.DataFrame({**keys, "x": [5, 3, 9]}).to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv")[list(keys)].to_dict("list") == keys


@pytest.mark.parametrize(
    ("text", "first_column", "last_column"),
    [
        ("id,2024-01,2024-02\nA,1,2\nB,3,4\nC,5,7\n", list("ABC"), [2, 4, 7]),
        ("id,1,2,3\nA,9,4,2\nB,3,4,4\nC,5,7,7\n", list("ABC"), [2, 4, 7]),
        ("name,x\nAnn,tbd\nBob,3\nCy,5\nDi,1\n", ["Ann", "Bob", "Cy", "Di"], [np.nan, 3, 5, 1]),
        ("score,x\nLow,1\nAverage,2\nHigh,9\nAverage,4\n", ["Low", "Average", "High", "Average"], [1, 2, 9, 4]),
        ("name,grade\nA,3.125\nB,2.500\nC,3\n", list("ABC"), [3.125, 2.5, 3]),
        ("name;francs\nA;1'234.50\nB;99.-\nC;12\n", list("ABC"), [1234.5, 99, 12]),
    ],
)
def test_lookalikes_are_read_for_what_they_are(tmp_path, text, first_column, last_column):
    (tmp_path / "t.csv").write_text(text)
    table = read_table(tmp_path / "t.csv")
    assert table.iloc[:, 0].tolist() == first_column
    np.testing.assert_array_equal(table.iloc[:, -1], last_column)


@pytest.mark.parametrize("header", [",spend", ",1940,1945", ",10,20,50", "who,Q 1,Q 2,Q 3"])
def test_a_header_of_few_words_is_still_a_header(tmp_path, header):
    names = header.split(",")
    lines = [",".join(str(line * 7 + cell) for cell in range(len(names))) for line in range(9)]
    (tmp_path / "t.csv").write_text("\n".join([header, *lines]))
    table = read_table(tmp_path / "t.csv")
    assert (len(table), list(table)[1:]) == (9, names[1:])


@pytest.mark.parametrize("first", [",12.5,Oslo", ",70,5", ",12.5"])
def test_a_first_row_that_starts_with_a_blank_is_still_a_row(tmp_path, first):
    (tmp_path / "t.csv").write_text("\n".join([first, *(f"{line}{first}" for line in range(9))]))
    assert len(read_table(tmp_path / "t.csv")) == 10


def test_a_table_with_no_header_loses_no_row(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False, header=False)
    assert read_table(tmp_path / "t.csv")["column 2"].tolist() == TABLE.spend.tolist()


def test_later_batches_overturn_the_first_and_short_rows_keep_their_place(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2_000)
    lines = [f"{n * 7 % 1000},{'1.250' if n < 900 else '1,5'};{n}".replace(",", ";", 1) for n in range(1000)]
    for short in (0, 130, 131, 999):
        lines[short] = lines[short].rsplit(";", 1)[0]
    (tmp_path / "t.csv").write_text("\n".join(["a;b;c", *lines]))
    table = read_table(tmp_path / "t.csv")
    assert table["b"].tolist() == [1250] * 900 + [1.5] * 100
    assert table["c"].dropna().to_dict() == {n: n for n in range(1000) if n not in (0, 130, 131, 999)}


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=2, max_size=25),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from(["{:.2f}".format, "{:,.2f}".format, european, "£{:,.2f}".format]),
    st.lists(st.text("aé,;\"' 東", min_size=1, max_size=6).map("x{}y".format), min_size=25, max_size=25),
)
def test_any_amounts_and_words_survive(tmp_path_factory, cents, separator, form, words):
    path, amounts = tmp_path_factory.mktemp("round") / "t.csv", np.array(cents) / 100
    frame = pd.DataFrame({"word": words[: len(cents)], "amount": list(map(form, amounts)), "count": 7})
    frame.to_csv(path, index=False, sep=separator)
    table = read_table(path)
    assert table["amount"].tolist() == amounts.tolist()
    assert table["word"].tolist() == frame["word"].tolist()
