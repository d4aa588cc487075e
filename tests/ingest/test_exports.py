import gzip
import json
import struct
import uuid
import zlib

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from segmentry import SegmentryError, read_table
from segmentry.ingest.drops import find_drops

HEADER = "id,spend\n"


def rows(start):
    return "".join(f"c{number},{number}.5\n" for number in range(start, start + 5))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return folder


def test_csv_parts_gain_the_columns_of_their_folders(tmp_path):
    files = {"region=far%20north/tier=1/a.csv": HEADER + rows(0), "region=south/tier=2/a.csv": HEADER + rows(5)}
    table = read_table(write(tmp_path, files))
    assert table["id"].tolist() == [f"c{number}" for number in range(10)]
    assert table["region"].tolist() == ["far north"] * 5 + ["south"] * 5
    assert table["tier"].tolist() == [1] * 5 + [2] * 5


@pytest.mark.parametrize(
    ("name", "text"), [("0.csv", ""), ("0.csv", "\n"), ("0.csv.gz", ""), ("0.csv", HEADER)]
)
def test_an_empty_shard_is_fine(tmp_path, name, text):
    table = read_table(write(tmp_path, {f"part-{name}": text, "part-1.csv": HEADER + rows(0)}))
    assert table["spend"].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]


def test_shards_with_no_header_keep_every_row(tmp_path):
    table = read_table(write(tmp_path, {"part-0.csv": rows(0), "part-1.csv": rows(5)}))
    assert table["column 1"].tolist() == [f"c{number}" for number in range(10)]


@pytest.mark.parametrize(
    "texts", [(HEADER + rows(0), rows(5)), ("Ada,red\nBo,blue\nCy,tan\n", "Di,pink\nEd,grey\nFay,lime\n")]
)
def test_shards_that_disagree_on_a_header_stop_the_run(tmp_path, texts):
    write(tmp_path, {f"part-{number}.csv": text for number, text in enumerate(texts)})
    with pytest.raises(SegmentryError, match=r"Part 2 .* header"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["2024-01.csv", "2024-02.csv"], "several dates"),
        (["a-1-of-2.csv"], "only 1 of 2"),
        (["a.pdf"], "holds no table"),
        (["data/a.parquet", "metadata/v1.metadata.json"], "Iceberg"),
    ],
)
def test_a_folder_that_is_not_one_whole_export_is_refused(tmp_path, names, cause):
    with pytest.raises(SegmentryError, match=cause):
        read_table(write(tmp_path, dict.fromkeys(names, HEADER + rows(0))))


def delta(folder, **options):
    regions = ["far north", "50% south"] * 3
    write_deltalake(folder, pa.table({"id": range(6), "region": regions}), **options)
    return folder


@pytest.mark.parametrize(
    "options", [{}, {"partition_by": "region"}, {"configuration": {"delta.enableDeletionVectors": "true"}}]
)
def test_a_delta_tables_deleted_rows_stay_deleted(tmp_path, options):
    folder = delta(tmp_path / "my shop" / "2024-01", **options)
    DeltaTable(folder).delete("id < 2")
    table = read_table(folder).sort_values("id")
    assert table["id"].tolist() == [2, 3, 4, 5]
    assert table["region"].tolist() == ["far north", "50% south"] * 2
    assert find_drops(folder) == find_drops(folder.parent)
    assert [drop.name for drop in find_drops(folder).drops] == ["2024-01"]


def amend_log(folder, change):
    log = folder / "_delta_log" / f"{0:020}.json"
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    change({kind: body for action in actions for kind, body in action.items()})
    log.write_text("\n".join(map(json.dumps, actions)))


def test_deletion_vectors_are_refused(tmp_path):
    folder = delta(tmp_path, configuration={"delta.enableDeletionVectors": "true"})
    # The format's magic number, and a Roaring bitmap that holds row 0.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 0)
    stored = struct.pack(">BI", 1, len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    (folder / f"deletion_vector_{uuid.UUID(int=0)}.bin").write_bytes(stored)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": 34, "cardinality": 1}
    amend_log(folder, lambda log: log["add"].update(deletionVector=vector))
    with pytest.raises(SegmentryError, match="deletion vectors"):
        read_table(folder)


def test_column_mapping_is_refused(tmp_path):
    folder = delta(tmp_path, configuration={"delta.columnMapping.mode": "name"})
    with pytest.raises(SegmentryError, match="column mapping"):
        read_table(folder)


def test_a_damaged_delta_table_is_refused(tmp_path):
    next(delta(tmp_path).glob("*.parquet")).unlink()
    with pytest.raises(SegmentryError, match="not in its folder"):
        read_table(tmp_path)
    next(tmp_path.glob("_delta_log/*.json")).write_text("{")
    with pytest.raises(SegmentryError, match="cannot be read"):
        read_table(tmp_path)
