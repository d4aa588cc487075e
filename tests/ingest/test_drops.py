import pytest

from segmentry import SegmentryError
from segmentry.ingest.drops import find_drops

UUID = "1f2e2024-0112-4c3d-8a01-20240115abcd"
VERSION = "results/shop/drops/2024-01/0123456789abcdef"


@pytest.fixture
def found(tmp_path):
    def among(*names):
        for name in names:
            (tmp_path / "shop" / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / "shop" / name).write_text("id\n1\n")
        return find_drops(tmp_path / "shop")

    return among


def sizes(found):
    return {drop.name: len(drop.parts) for drop in found.drops}


def test_whatever_is_passed_over_is_named(found):
    unused = ["README.txt", "_old.csv", "a.csv~", "c/plan.pdf", "c/sample.csv", "to do.txt", "~$x.xlsx"]
    folders = ["archive/2023-01.parquet", "archive/2023-02.parquet", "old/a.csv", "pictures/a.png"]
    result = found("x{y} 1.csv", "b.csv.gz", "c/p.parquet", "c/_SUCCESS", ".DS_Store", *unused, *folders)
    assert sizes(result) == {"b": 1, "c": 1, "x_y_1": 1}
    named = {phrase.rpartition(" (")[0] for phrase in result.passed_over}
    assert named == {*unused, "archive/", "old/", "pictures/"}


def test_hundreds_of_files_are_summed_up(found):
    (phrase,) = found("a.csv", *(f"scan{number}.png" for number in range(200))).passed_over
    assert phrase.endswith("scan6.png and 193 more (not a table)")


@pytest.mark.parametrize(
    ("names", "drops"),
    [
        (f"part-00000-{UUID}-c000.snappy.parquet part-00001-{UUID}-c000.snappy.parquet", {"shop": 2}),
        (f"part-00000-{UUID}-c000.csv part-00012-{UUID}-c000.csv _SUCCESS", {"shop": 2}),
        ("a.parquet b.parquet _SUCCESS", {"shop": 2}),
        ("data_0.parquet data_1.parquet", {"shop": 2}),
        ("0001.parquet 0002.parquet", {"shop": 2}),
        ("part-0.csv part-1.csv", {"shop": 2}),
        ("part-0.csv", {"shop": 1}),
        ("part-0.csv part-1.csv lookup.csv", {"shop": 2, "lookup": 1}),
        ("0000_part_00.gz 0001_part_00.gz", {"shop": 2}),
        ("data_0_0_0.csv.gz data_0_1_0.csv.gz", {"shop": 2}),
        ("000000000000.csv 000000000001.csv", {"shop": 2}),
        ("crm-000000000000.csv crm-000000000001.csv", {"crm": 2}),
        ("crm-00000-of-00002.csv crm-00001-of-00002.csv", {"crm": 2}),
        ("crm_Part_1_of_2.xlsx crm_Part_2_of_2.xlsx", {"crm": 2}),
        (
            "2024-01_part1.csv 2024-01_part2.csv 2024-02_part1.csv 2024-02_part2.csv",
            {"2024-01": 2, "2024-02": 2},
        ),
        ("part1_2024-01.csv part2_2024-01.csv 2024-02.csv", {"2024-01": 2, "2024-02": 1}),
        ("region=north/a.parquet region=south/a.parquet", {"shop": 2}),
        ("store=2001/a.csv store=17/tier=1/a.csv", {"shop": 2}),
        ("2024-01/a.csv 2024-01/b.csv 2024-02/region=north/a.csv", {"2024-01": 2, "2024-02": 1}),
        ("2024-01/2024-01-01.csv 2024-01/2024-01-02.csv", {"2024-01": 2}),
        ("first/part-0.csv first/part-1.csv a.csv", {"first": 2, "a": 1}),
        ("wave1/a.csv wave2/a.csv", {"wave1": 1, "wave2": 1}),
        ("month=2025-01/a.parquet month=2025-02/a.csv", {"month_2025-01": 1, "month_2025-02": 1}),
        ("month=2025-01/a.csv month=2025-02/a.csv _SUCCESS", {"month_2025-01": 1, "month_2025-02": 1}),
        ("month=1/a.parquet month=2/a.parquet", {"month_1": 1, "month_2": 1}),
        ("batch=1/a.parquet batch=2/a.parquet", {"batch_1": 1, "batch_2": 1}),
    ],
)
def test_the_pieces_of_an_export_are_one_drop(found, names, drops):
    result = found(*names.split())
    assert (sizes(result), result.passed_over) == (drops, [])


@pytest.mark.parametrize(
    "names",
    [
        "export_9.csv export_10.csv",
        "export_0001.csv export_0002.csv",
        "data_1.csv data_2.csv",
        "data_2024_01.parquet data_2024_02.parquet",
        "data_1_2_2024.csv data_1_3_2024.csv",
        "01012024.parquet 01022024.parquet",
        "010124.csv 010224.csv",
        "part_2024_01.csv part_2024_02.csv",
        "part_01_2024.csv part_02_2024.csv",
        "counterpart1.csv counterpart2.csv",
        "week_1_of_2024.csv week_2_of_2024.csv",
        "2024-01-01_000000.csv 2024-02-01_000000.csv",
        "2024-01.csv 2024-02.csv _SUCCESS",
    ],
)
def test_lookalikes_stay_drops(found, names):
    stems = [name.partition(".")[0] for name in names.split() if "." in name]
    assert sizes(found(*names.split())) == dict.fromkeys(stems, 1)


def test_an_export_waits_for_the_pieces_that_its_names_promise(found):
    result = found("2024-01.csv", "2024-02_1-of-3.csv", "2024-02_3-of-3.csv")
    assert sizes(result) == {"2024-01": 1}
    assert result.passed_over[0] == "2024-02_1-of-3.csv (only 2 of 3 pieces have arrived)"


def test_a_stray_model_hides_nothing_but_results_are_passed_over(found):
    results = [f"{VERSION}/{name}" for name in ("model.json", "assignments.parquet", "profile.csv")]
    result = found("2024-01.csv", "model.json", "2024-02/a.parquet", "2024-02/model.json", *results)
    assert sizes(result) == {"2024-01": 1, "2024-02": 1}
    assert result.passed_over == [
        "2024-02/model.json (not a table)",
        "model.json (not a table)",
        "results/ (holds results)",
    ]


def test_results_inside_an_export_are_no_part_of_it(found):
    assert sizes(found("a.parquet", "_SUCCESS", "results/_steps/x", "results/shop/a.parquet")) == {"shop": 1}


def test_two_files_cannot_be_one_drop(found):
    with pytest.raises(SegmentryError, match="same drop"):
        found("may.csv", "May.xlsx")
