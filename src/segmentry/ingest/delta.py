"""A Delta table's live files. Its folder also keeps those of rows since deleted or rewritten."""

from pathlib import Path
from typing import TYPE_CHECKING

from segmentry.common.errors import SegmentryError
from segmentry.ingest.shards import partition_of

if TYPE_CHECKING:
    from deltalake import DeltaTable

DELTA_LOG = "_delta_log"
# With these, a file read by itself still gives the table's rows. The first two are checked for use.
KNOWN_FEATURES = {
    *("columnMapping", "deletionVectors"),
    *("timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck", "variantType"),
}


def live_files(folder: Path) -> list[Path]:
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    root = folder.resolve()
    try:
        table = DeltaTable(root)
        files = sorted(map(Path, table.file_uris()))
        obstacle = _obstacle(table, root, files)
    except (DeltaError, OSError) as error:
        obstacle = f"has a log that cannot be read ({str(error).splitlines()[0][:120]})"
    if obstacle:
        raise SegmentryError(f"The Delta table {root.name} {obstacle}. Export its rows as plain Parquet files.")
    return [folder / file.relative_to(root) for file in files]


def _obstacle(table: "DeltaTable", root: Path, files: list[Path]) -> str | None:
    features, metadata = set(table.protocol().reader_features or []), table.metadata()
    if unknown := features - KNOWN_FEATURES:
        return f"uses the feature {min(unknown)}"
    if metadata.configuration.get("delta.columnMapping.mode", "none") != "none":
        return "uses column mapping, so its files do not hold the columns' names"
    if not files:
        raise SegmentryError(f"The Delta table {root.name} has no rows.")
    for file in files:
        if not file.is_relative_to(root) or ".." in file.parts or not file.is_file():
            return f"needs {file.name}, which is not in its folder"
        if not partition_of(file).keys() >= set(metadata.partition_columns):
            return "keeps the values of its partitions only in its log"
    if "deletionVectors" in features and any(batch.num_rows for batch in table.deletion_vectors()):
        return "uses deletion vectors, so its files still hold deleted rows"
    return None
