"""Headers of several rows, joined exports, and the rows of data that look like them."""

import pandas as pd
import pytest
import xlsxwriter

from segmentry import SegmentryError, read_table
from segmentry.ingest import delimited

NUMBERS = [f"C{n},{n * 37 % 90 + 100.5},{n % 7},{n * 11 % 50 + 0.25},{n % 5}" for n in range(20)]
ANSWERS = [
    f"{9_000 + 7 * n},{['Yes', 'No'][n % 2]},{n % 5},{n % 3},{['Tea', ''][n % 3 > 0]}" for n in range(20)
]


@pytest.mark.parametrize(
    ("head", "body", "names"),
    [
        (
            ["id,2023,,2024,", ",Spend,Visits,Spend,Visits"],
            NUMBERS,
            "id,2023 Spend,2023 Visits,2024 Spend,2024 Visits",
        ),
        (["Sales report", ",Web,,Shop,", "id,a,b,a,b"], NUMBERS, "id,Web a,Web b,Shop a,Shop b"),
        (
            ["id,Spend,,Visits,", ",2023,2024,2023,2024"],
            NUMBERS,
            "id,Spend 2023,Spend 2024,Visits 2023,Visits 2024",
        ),
        (
            ["id,2024,,,", ",Web,,Shop,", ",a,b,a,b"],
            NUMBERS,
            "id,2024 Web a,2024 Web b,2024 Shop a,2024 Shop b",
        ),
        ([",x,x,y,y", ",sum,max,sum,max", "id,,,,"], NUMBERS, "id,x sum,x max,y sum,y max"),
        (["what,x,x,y,y", "how,a,b,c,d", "id,,,,"], NUMBERS, "id,x a,x b,y c,y d"),
        (["id,x,x,y,y", ",sum,max,sum,max"], NUMBERS, "id,x sum,x max,y sum,y max"),
        (
            ["Respondent ID,Car?,Rate,,Drinks", ",Response,Price,Speed,Tea"],
            ANSWERS,
            "Respondent ID,Car?,Rate Price,Rate Speed,Drinks Tea",
        ),
        (["Customer,Web,,Shop,", "id,a,b,c,d"], NUMBERS, "id,a,b,c,d"),
        (["Exported:,2024-05-01,by,Ann", ",a,b,c,d"], NUMBERS, "Unnamed: 0,a,b,c,d"),
        (["Spend by year,,,,", "id,2021,2022,2023,2024"], NUMBERS, "id,2021,2022,2023,2024"),
        (["Spend,by year,in euros,,", "", "id,2021,2022,2023,2024"], NUMBERS, "id,2021,2022,2023,2024"),
        (
            [",Spend,,Visits,", "id,2023,2024,2023,2024"],
            NUMBERS,
            "id,Spend 2023,Spend 2024,Visits 2023,Visits 2024",
        ),
        (["id,a,b,c,d", "Unit,EUR,EUR,EUR,EUR"], NUMBERS, "id,a,b,c,d"),
        (["id,a,b,c,d", "(key),(EUR),(n),(EUR),(n)"], NUMBERS, "id,a,b,c,d"),
        (["id,Car,Q1,Q2,Tea"], ANSWERS, "id,Car,Q1,Q2,Tea"),
    ],
)
def test_names(read, head, body, names):
    table, _ = read([*head, *body])
    assert (",".join(table), len(table)) == (names, 20)


def test_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, name in [("A1:A2", "Customer"), ("B1:C1", 2023), ("D1:E1", 2024)]:
            sheet.merge_range(cells, name)
        sheet.write_row("B2", ["Spend", "Visits"] * 2)
        for line, row in enumerate(NUMBERS):
            sheet.write_row(line + 2, 0, row.split(","))
    table = read_table(tmp_path / "t.xlsx")
    assert list(table) == ["Customer", "2023 Spend", "2023 Visits", "2024 Spend", "2024 Visits"]
    assert len(table) == 20


@pytest.mark.parametrize("imports", [[], [",".join(['"{""ImportId"":""q""}"'] * 5)]])
@pytest.mark.parametrize("exports", [1, 2])
def test_complete_names_stay_and_the_wording_is_kept(read, imports, exports):
    head = [
        "ResponseId,Finished,Q2_1,Progress,Q3",
        "Response ID,Finished,Rate - Price,Progress,Drinks",
        *imports,
    ]
    table, reading = read([*head, *ANSWERS] * exports)
    assert (",".join(table), len(table)) == (head[0], 20 * exports)
    assert (reading.labels["Q2_1"], reading.kinds["Q2_1"]) == ("Rate - Price", "number")


@pytest.mark.parametrize(
    "first",
    [
        "C99,pending,,,",
        "C99,tbd,tbd,tbd,tbd",
        "C99,pending,new,unknown,tbd",
        "C99,,,,",
        "TEST,pending,,,",
        ",2010,1999,2001,2020",
    ],
)
def test_an_odd_first_row_is_still_a_row(read, first):
    table, _ = read(["id,a,b,c,d", first, *NUMBERS])
    assert (",".join(table), len(table)) == ("id,a,b,c,d", 21)


@pytest.mark.parametrize(
    "lines",
    [
        [",5,7", *(f"{n},{n * 3 % 11},{n * 5 % 13}" for n in range(20))],
        [f"{name},KES {n * 11}" for n, name in enumerate("abcdefghijklmnopqrstu")],
        ["C99,2010,2011,2012,2013", *NUMBERS],
    ],
)
def test_no_header(read, lines):
    table, _ = read(lines)
    assert (len(table), table.columns[1]) == (21, "column 2")


def test_a_header_that_could_be_data_is_pointed_out(read):
    _, reading = read([",3,5,7", *(f"{n},{n % 11},{n % 13},{n % 9}" for n in range(20))])
    assert "read.header_row" in reading.warnings[0]


@pytest.mark.parametrize("block", [200, 1 << 20])
@pytest.mark.parametrize("order", [["id", "visits", "spend"], ["visits", "spend", "id"]])
def test_joined_exports_are_matched_by_name(read, monkeypatch, block, order):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block)
    whole = pd.DataFrame(
        {"id": [f"C{n}" for n in range(60)], "spend": [n + 0.5 for n in range(60)], "visits": 3}
    )
    parts = [whole[:20], whole[20:45][order], whole[45:]]
    table, _ = read([line for part in parts for line in part.to_csv(index=False).split()])
    pd.testing.assert_frame_equal(table, whole)


def test_a_joined_export_with_other_columns(read):
    table, reading = read(["id,a,b,c,d", *NUMBERS, "id,b,a,c", "C77,1,2.5,3"])
    assert (table["a"].iloc[-1], table["d"].isna().sum()) == (2.5, 1)
    assert "lacks the column 'd'" in reading.warnings[0]
    with pytest.raises(SegmentryError, match="second header"):
        read(["id,a,b,c,d", *NUMBERS, "id,a,b,c,other", *NUMBERS])


def test_ticks_that_repeat_their_names_are_data(read):
    rows = [f"{'Tea' * (n % 2)},{'Milk' * (n % 3 > 0)},{'Juice' * (n % 5 > 0)},{n + 20}" for n in range(30)]
    assert len(read(["Tea,Milk,Juice,age", *rows])[0]) == 30


def test_the_first_rows_of_a_sorted_table_are_data(read):
    rows = [f"{chr(65 + n)},{'east,new,web' if n < 6 else 'west,old,shop'}" for n in range(24)]
    table, _ = read([",region,age,channel", *rows])
    assert (len(table), table.columns[1]) == (24, "region")


def test_names_that_look_like_their_levels(read):
    table, _ = read(["Q1,Q2", *(f"Q{n % 4 + 1},Q{n % 3 + 1}" for n in range(30))])
    assert (len(table), list(table)) == (30, ["Q1", "Q2"])
