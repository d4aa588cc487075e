import pytest

from segmentry import SegmentryError
from segmentry.ingest.drops import find_drops, in_order


@pytest.mark.parametrize(
    "names",
    [
        ["drop_2", "drop_9", "drop_10"],
        ["z_2023-12", "a_2024-01-15", "m_20240201"],
        ["28-12-2023", "03-01-2024", "02-02-2024"],
        ["12-28-2023", "01-31-2024", "02-02-2024"],
        ["12-01-2023", "01-01-2024", "02-01-2024"],
        ["Dec_2023", "January_2024", "feb-24", "2024_Mar"],
        ["Q4_2023", "2024Q1", "Q2_2024"],
        ["11-2023", "02-2024"],
        ["jan", "feb", "apr"],
        ["marketing", "marketing_2"],
    ],
)
def test_order(names):
    assert in_order(reversed(names)) == names


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def test_stray_files_are_no_drops(tmp_path):
    touch(
        tmp_path,
        "x{y} 1.csv",
        "b.csv.gz",
        "~$x.xlsx",
        ".DS_Store",
        "README.txt",
        "to do.txt",
        "a.csv~",
        "c/p.parquet",
        "old/a.csv",
    )
    assert [drop.name for drop in find_drops(tmp_path)] == ["b", "c", "x_y_1"]


@pytest.mark.parametrize(
    ("names", "drops"),
    [
        (["part-00000-ab.snappy.parquet", "part-00001-ab.snappy.parquet"], 1),
        (["a.parquet", "b.parquet", "_SUCCESS"], 1),
        (["data_0.parquet", "data_1.parquet"], 1),
        (["data_2024_01.parquet", "data_2024_02.parquet"], 2),
        (["2024-01.parquet", "2024-02.parquet"], 2),
    ],
)
def test_parts_are_told_from_drops(tmp_path, names, drops):
    touch(tmp_path, *names)
    assert len(find_drops(tmp_path)) == drops


def test_two_files_cannot_be_one_drop(tmp_path):
    touch(tmp_path, "may.csv", "May.xlsx")
    with pytest.raises(SegmentryError, match="same drop"):
        find_drops(tmp_path)
