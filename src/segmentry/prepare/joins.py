"""Tables that are joined to the source's rows."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from sqlglot import exp

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.common.wording import counted, listed, percent
from segmentry.config.preparing import JoinSettings
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.reading import Kind
from segmentry.ingest.table import read_file
from segmentry.prepare.database import Database
from segmentry.prepare.expressions import quoted
from segmentry.prepare.queries import Relation, matching, query
from segmentry.prepare.records import Join, table_name
from segmentry.prepare.rows import key_text

MANY_UNMATCHED = 0.05  # of the rows; from here on the first screen says so


def learn_join(settings: JoinSettings, path: Path, kinds: Mapping[str, Kind], read: ReadSettings) -> Join:
    """`kinds` are the columns so far. Of `read`, only what is not about one file's layout applies."""
    table = table_name(settings.file)
    key = {require_column(ours, kinds, "prepare.join.key"): theirs for ours, theirs in settings.key.items()}
    # Read as ours are, keys meet however the two files spell them.
    types: dict[str, ColumnType] = {theirs: kinds[ours] for ours, theirs in key.items()}
    loose = ReadSettings(decimal=read.decimal, day_first=read.day_first)
    _, reading = read_file(path, loose, types, lambda tables: sum(1 for _ in tables))
    key = {
        ours: require_column(theirs, reading.kinds, f"prepare.join.key, in {settings.file}")
        for ours, theirs in key.items()
    }
    taken = set(map(name_key, kinds))
    columns = {
        f"{table}_{name}" if name_key(name) in taken else name: name
        for name in reading.kinds
        if name not in key.values()
    }
    return Join(table=table, key=key, columns=columns, kinds=reading.kinds, notations=reading.notations)


def read_joined(join: Join, path: Path) -> pa.Table:
    """Its keys and the columns that are added, as the preparation first read them."""
    wanted = list(dict.fromkeys([*join.key.values(), *join.columns.values()]))

    table, _ = read_file(path, ReadSettings(), join.kinds, pa.concat_tables, notations=join.notations)
    cells = {}
    for name in wanted:
        if not (found := match_column(name, table.column_names)):
            raise SegmentryError(f"{path.name} lacks '{name}', which the join needs.")
        is_key = name in join.key.values() and join.kinds[name] == "text"
        cells[name] = key_text(table[found]) if is_key else table[found]
    return pa.table(cells)


def check_join(db: Database, join: Join, source: Relation) -> tuple[str, bool]:
    """What to say of the rows that find no match, and whether that is a warning."""
    theirs = ", ".join(map(quoted, join.key.values()))
    counts = query(
        f"""SELECT COUNT(*), COUNT(*) - COUNT(j.segmentry_matches), COUNT_IF(j.segmentry_matches > 1)
        FROM source AS s
        LEFT JOIN (SELECT {theirs}, COUNT(*) AS segmentry_matches FROM other GROUP BY ALL) AS j
        ON {matching(join)}""",
        source=source,
        other=exp.table_(join.table, quoted=True),
    )
    [(rows, unmatched, multiplied)] = db.rows(counts)
    keys = listed(map(repr, join.key.values()))
    if multiplied:
        raise SegmentryError(
            f"prepare.join: {join.table} repeats values of {keys}, so the join would multiply "
            f"{counted(multiplied, 'row')}. Keep one row per key there, or add a column to the key."
        )
    if rows and unmatched == rows:
        raise SegmentryError(f"prepare.join: no row has a match in {join.table} on {keys}. Check the key.")
    if not unmatched:
        return f"Every row has a match in {join.table}.", False
    return (
        f"{unmatched:,} of {counted(rows, 'row')} ({percent(unmatched / rows)}) had no match in {join.table}, "
        "so its columns are blank for them."
    ), unmatched >= MANY_UNMATCHED * rows
