"""Where a file is ambiguous or broken, the message names the cause and the setting that settles it."""

import pandas as pd
import pytest
from support import customers

from segmentry import SegmentryError, read_table
from segmentry.config.study import Study
from segmentry.runner.keys import HashCache
from segmentry.runner.plan import plan_study


@pytest.mark.parametrize(
    ("text", "cause", "setting", "expected"),
    [
        ('x,n\n"1,234",1\n"2,345",2\n', "1,234.*read.decimal", {"decimal": "."}, 1234),
        ("x;n\n1.234;1\n2.345;2\n", "1.234.*read.decimal", {"decimal": "."}, 1.234),
        (
            "x,n\n01/02/2024,1\n03/04/2024,2\n",
            "read.day_first",
            {"day_first": True},
            pd.Timestamp("2024-02-01"),
        ),
    ],
)
def test_ambiguity(tmp_path, text, cause, setting, expected):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(SegmentryError, match=f"column 'x'.*{cause}"):
        read_table(tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv", **setting)["x"][0] == expected


def test_another_column_settles_the_decimal_mark(tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n1,234;0,5\n2,345;1,25\n")
    assert read_table(tmp_path / "t.csv")["x"].tolist() == [1.234, 2.345]


def test_two_likely_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, rows in [("May", 30), ("June", 33)]:
            customers(rows).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(SegmentryError, match=r"'June' and 'May'.*read.sheet"):
        read_table(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx", sheet="may")) == 30


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"\n \n", "empty"),
        ("t.csv", b"a,b,c\n1,2,3\n4,5,6\n7,8,9,10\n", "Line 4 has 4 cells"),
        ("t.csv", b'a,b,c\n1,2,x\n4,5,"y\n7,8,z\n1,1,z\n', "never closed"),
        ("t.csv", "a,b\n$1,2\n€3,4\n".encode(), "mixes the currencies"),
        ("t.csv", ",".join(map("c{}".format, range(2_001))).encode(), "limit is 2,000"),
        ("t.xlsx", b"not a workbook", "damaged"),
        ("t.parquet", b"not parquet", "damaged"),
        ("t.csv.gz", b"not gzip", "damaged"),
        ("t.jsonl", b'{"a": 1}\n{"a": \n', "Line 2"),
        ("t.pdf", b"%PDF", "not a kind of file"),
    ],
)
def test_broken_files(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SegmentryError, match=f"^{name}: .*{cause}"):
        read_table(tmp_path / name)


@pytest.mark.parametrize(("name", "size"), [("t.xlsx", 201e6), ("t.csv", 101e9)])
def test_a_file_past_the_limit_is_not_read(tmp_path, name, size):
    with (tmp_path / name).open("wb") as file:
        file.truncate(int(size))
    with pytest.raises(SegmentryError, match="the limit for such a file"):
        read_table(tmp_path / name)
    plan = plan_study("t", Study(data=str(tmp_path / name)), tmp_path, HashCache(tmp_path / "hashes"), "")
    assert "the limit for such a file" in plan.problem
