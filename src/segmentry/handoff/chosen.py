"""The chosen columns of a list, a row for each of the version's assignments."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.clean.column import Column
from segmentry.common.digests import ROWS_SUFFIX
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, require_column
from segmentry.common.spool import Spool
from segmentry.common.threads import available_threads
from segmentry.common.wording import listed
from segmentry.handoff.batches import batches_of
from segmentry.handoff.drop_files import drop_files
from segmentry.handoff.version import CUSTOMERS, Version
from segmentry.model.model import Model
from segmentry.prepare.rows import SourceRows, key_text
from segmentry.steps.ingest import ingest

Data: TypeAlias = Path | pd.DataFrame | None


@dataclass(frozen=True)
class Chosen:
    version: Version
    names: list[str]
    tables: Sequence[Path | pd.DataFrame]  # the drop's parts; none where the version holds its own table

    @classmethod
    def find(cls, version: Version, names: Collection[str], data: Data) -> "Chosen":
        """Stops on a wrong name or a missing file, before anything is read."""
        known, is_ledger = list(version.summary["columns"]), version.summary.get("transactions")
        if is_ledger and (lacking := [name for name in names if not match_column(name, known)]):
            raise SegmentryError(
                f"--column: the lines were rolled up to customers, who have no column '{lacking[0]}'. "
                f"They have {listed(known, len(known))}."
            )
        found = list(dict.fromkeys(require_column(name, known, "--column") for name in names))
        if not found or is_ledger or (version.folder / CUSTOMERS).exists():
            return cls(version, found, [])
        return cls(version, found, [data] if isinstance(data, pd.DataFrame) else drop_files(version, data))

    def beside_assignments(self, scratch: Path) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Batches of assignments, each with the same rows of the chosen columns."""
        if not self.names:
            yield from ((batch, batch.select([])) for batch in batches_of(self.version.assignments))
        elif self.tables:
            yield from self._from_the_drop(scratch)
        else:
            prepared = batches_of(self.version.intact(CUSTOMERS), self.names)
            yield from _paired(batches_of(self.version.assignments), map(self._spelled, prepared))

    @property
    def _as_text(self) -> list[str]:
        """Those that are no measurements, such as a telephone number or a postcode."""
        columns = self.version.summary["columns"]
        return [name for name in self.names if not _is_measurement(Column(**columns[name]))]

    def _spelled(self, prepared: pa.Table) -> pa.Table:
        codes = [name for name in self._as_text if self.version.summary["columns"][name]["type"] != "date"]
        codes = [name for name in codes if not pa.types.is_string(prepared[name].type)]
        return pa.table({n: key_text(prepared[n]) if n in codes else prepared[n] for n in self.names})

    def _from_the_drop(self, scratch: Path) -> Iterator[tuple[pa.Table, pa.Table]]:
        version, model = self.version, Model.load(self.version.intact("model.json"))
        rows = self._read(model, scratch)
        if rows.reading.rows != version.rows:
            raise _other_rows(f"They have {rows.reading.rows:,} rows, and the version has {version.rows:,}")
        columns = version.summary["columns"]
        keys = [name for name, column in columns.items() if column["role"] == "id" and version.identifier]
        # A snapshot's hash stands for its rows in any order, and a folder from `Result.write` has no hash.
        vouched = version.manifest and all(
            isinstance(table, Path) and table.parent.suffix != ROWS_SUFFIX for table in self.tables
        )
        features = [] if vouched else model.recipe.features
        own = {name: match_column(name, rows.reading.kinds) for name in [*self.names, *keys, *features]}
        if lacking := [name for name, found in own.items() if not found]:
            raise _other_rows(f"They lack the column '{lacking[0]}'")
        read = (batch.rename_columns(list(own)) for batch in rows.batches(list(filter(None, own.values()))))
        for assigned, cells in _paired(batches_of(version.assignments), read):
            if keys:
                _check(assigned, _bare(cells[keys[0]]) == _bare(assigned[1]), "another identifier")
            if not vouched:
                placed = model.place_in_batches(model.recipe.parser.parse(cells.to_pandas()))
                _check(assigned, placed.segment == assigned["segment"].to_numpy(), "other values")
            yield assigned, cells.select(self.names)

    def _read(self, model: Model, scratch: Path) -> SourceRows:
        """As the run read them, but with text as it was written."""
        study, manifest = self.version.study, self.version.manifest
        settings = study.columns.model_copy(update={"ignore": [*study.columns.ignore, *self._as_text]})
        study = study.model_copy(update={"columns": settings})
        spools = [Spool(scratch / f"part{place}.arrow") for place in range(len(self.tables))]
        hashes = [part.sha256 for part in manifest.inputs] if manifest else []
        readings = [
            ingest(table, model, None, spool, sha256, False, study, available_threads())
            for table, spool, sha256 in zip(self.tables, spools, [*hashes, *[None] * len(spools)], strict=False)
        ]
        return SourceRows(spools, readings)


def _is_measurement(column: Column) -> bool:
    return column.used and column.type in ("number", "date") and column.form == "plain" and not column.personal


def _paired(assignments: Iterator[pa.Table], others: Iterator[pa.Table]) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Both cut at the same rows."""
    held, others = pa.table({}), filter(len, others)
    for batch in assignments:
        while len(batch):
            if not len(held) and (held := next(others, None)) is None:
                raise _other_rows("They have fewer rows")
            size = min(len(batch), len(held))
            yield batch[:size], held[:size]
            batch, held = batch[size:], held[size:]
    if len(held) or next(others, None):
        raise _other_rows("They have more rows")


def _bare(identifiers: pa.ChunkedArray) -> pd.Series:
    """Without leading zeros, which a frame that went to `segment` may have lost."""
    bare: pd.Series = pc.utf8_ltrim(key_text(identifiers), "0").fill_null("").to_pandas()
    return bare


def _check(assigned: pa.Table, same: Collection[bool], what: str) -> None:
    if len(wrong := np.flatnonzero(~np.asarray(same))):
        raise _other_rows(f"Row {assigned['row'][int(wrong[0])].as_py():,} has {what}")


def _other_rows(sign: str) -> SegmentryError:
    return SegmentryError(
        f"The data are not the rows that were segmented, in their order. {sign}. "
        "Export without --column, or give those rows with --data."
    )
