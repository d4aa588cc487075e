"""Zips, and Feather files."""

import zipfile

import pandas as pd
import pytest
from support import customers

from segmentry import SegmentryError, read_table
from segmentry.ingest import formats
from segmentry.ingest.drops import find_drops

CSV = customers().to_csv(index=False)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_feather_reads_as_parquet_does_also_from_a_zip(tmp_path):
    tiers = pd.Categorical(["b", "a", "c"] * 80, ["c", "a", "b"], ordered=True)
    frame = customers().assign(tier=tiers).set_axis(pd.RangeIndex(5, 245, name="number"))
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_feather(tmp_path / "t.feather", chunksize=100)
    zipped(tmp_path / "t.zip", {"t.feather": (tmp_path / "t.feather").read_bytes()})
    for name in ("t.feather", "t.zip"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), read_table(tmp_path / "t.parquet"))
    assert list(read_table(tmp_path / "t.feather").tier.cat.categories) == ["c", "a", "b"]


@pytest.mark.parametrize("name", ["export/t.csv", "../../t.csv", "./t.csv"])
def test_a_zips_table_is_found_among_its_litter(name, tmp_path):
    (tmp_path / "plain.csv").write_text(CSV)
    litter = dict.fromkeys(["__MACOSX/export/._t.csv", "export/", "codebook.txt", "terms.pdf"], "")
    found = read_table(zipped(tmp_path / "t.zip", {**litter, name: CSV}))
    pd.testing.assert_frame_equal(found, read_table(tmp_path / "plain.csv"))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a.csv": CSV, "b.csv": CSV}, "several tables: a.csv and b.csv"),
        ({"inner.zip": ""}, "no table"),
        ({"huge.csv": "0" * 3_000_000}, "huge.csv has 3 MB; the limit for such a file is 2 MB"),
        ({"huge.xlsx": "0" * 2_000_000}, "the limit for such a file is 1 MB"),
    ],
    ids=["several", "none", "text", "workbook"],
)
def test_a_zip_that_cannot_be_read_says_why(members, message, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_MB", 2)
    monkeypatch.setattr(formats, "MAX_WORKBOOK_MB", 1)
    with pytest.raises(SegmentryError, match=message):
        read_table(zipped(tmp_path / "t.zip", members))


def test_a_zip_that_understates_its_size_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", CSV * 100)
        archive.infolist()[0].file_size = 100
    with pytest.raises(SegmentryError, match="damaged"):
        read_table(tmp_path / "t.zip")


def test_which_zips_in_a_folder_are_drops(tmp_path):
    for name in ("2025-01.csv.zip", "2025-02.zip", "backup.zip"):
        zipped(tmp_path / name, {"t.csv": CSV})
    zipped(tmp_path / "2025-03.zip", {"slides.pdf": ""})
    (tmp_path / "2025-02.csv").write_text(CSV)
    found = find_drops(tmp_path)
    assert {drop.name: drop.path.name for drop in found.drops} == {
        "2025-01": "2025-01.csv.zip",
        "2025-02": "2025-02.csv",
    }
    assert len(found.passed_over) == 3
