"""The source's rows as one stream of Arrow batches, whatever parts they were read in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.ingest.day_order import swapped
from segmentry.ingest.reading import Reading, combine
from segmentry.ingest.table import conform
from segmentry.prepare.sampling import Table


@dataclass(frozen=True)
class SourceRows:
    spools: Sequence[Spool]
    readings: Sequence[Reading]
    exports: Sequence[int] = ()  # per part, the export that it belongs to; by default they are one
    keys: Collection[str] = ()  # columns whose values must meet, however each file wrote them

    @classmethod
    def of_frame(cls, typed: pd.DataFrame, reading: Reading) -> "SourceRows":
        """From what `type_frame` gives."""
        spool = Spool()
        spool.write([pa.Table.from_pandas(typed, preserve_index=False)])
        return cls([spool], [reading])

    @cached_property
    def reading(self) -> Reading:
        return combine(self.readings)

    @property
    def table(self) -> Table:
        return Table(self.reading.kinds, self.reading.rows, self.batches)

    def keyed(self, *keys: str | None) -> "SourceRows":
        return replace(self, keys={*self.keys, *filter(None, keys)})

    def export(self, number: int) -> Callable[[list[str]], Iterator[pa.Table]]:
        return lambda columns: self.batches(columns, [n for n, of in enumerate(self.exports) if of == number])

    def schema(self, columns: list[str]) -> pa.Schema:
        return pa.schema([(name, self._type(name)) for name in columns])

    def batches(self, columns: list[str], parts: Sequence[int] | None = None) -> Iterator[pa.Table]:
        schema, whole = self.schema(columns), self.reading
        for place in range(len(self.spools)) if parts is None else parts:
            part = self.readings[place]
            filled = [name for name in columns if name in part.kinds and name not in part.empty]
            unlike = [name for name in filled if part.kinds[name] != whole.kinds[name]]
            month_first = [
                name
                for name in part.swappable
                if name in filled and name not in unlike and not whole.notations[name].day_first
            ]
            for table in self.spools[place].tables(filled or list(part.kinds)[:1]):
                cells = {name: table[name] for name in filled}
                cells |= {name: pa.chunked_array([swapped(table[name].to_numpy())]) for name in month_first}
                if unlike:
                    frame = conform(table.select(unlike).to_pandas(use_threads=False), part, whole)
                    cells |= {name: pa.table({name: frame[name]})[name] for name in unlike}
                yield pa.table(
                    [self._cast(field, cells.get(field.name), len(table)) for field in schema], schema
                )

    def require(self, columns: Collection[str]) -> None:
        """Stops where a part lacks one of the columns, or writes its numbers unlike the other parts."""
        for name in columns:
            for number, part in enumerate(self.readings, 1):
                if name not in part.kinds and part.rows:
                    raise SegmentryError(f"File {number} of {len(self.readings)} lacks the column '{name}'.")
            notations = [
                found for part in self.readings if (found := part.notations.get(name)) and found.decimal
            ]
            if len({found.decimal for found in notations}) > 1 and any(n.decimal_assumed for n in notations):
                raise SegmentryError(
                    f"The files do not agree on the decimal mark of '{name}'. Set read.decimal."
                )

    @cached_property
    def _fractional(self) -> set[str]:
        schemas = (next(spool.tables()).schema for spool in self.spools)
        return {
            field.name
            for schema, part in zip(schemas, self.readings, strict=True)
            for field in schema
            if not pa.types.is_integer(field.type) and field.name not in part.empty
        }

    def _type(self, name: str) -> pa.DataType:
        kind = self.reading.kinds[name]
        if kind == "number" and name not in self._fractional:
            return pa.int64()
        if kind == "text" or (kind == "number" and name in self.keys):
            return pa.string()
        return pa.float64() if kind == "number" else pa.timestamp("us")

    def _cast(self, field: pa.Field, cells: pa.ChunkedArray | None, rows: int) -> pa.ChunkedArray:
        if cells is None:
            return pa.nulls(rows, field.type)
        if field.name in self.keys and field.type == pa.string():
            return key_text(cells)
        return cells.cast(field.type, safe=False)


def key_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the ".0" that an export adds to whole numbers wherever their column has a blank."""
    if pa.types.is_floating(cells.type) and pc.all(pc.equal(pc.floor(cells), cells), min_count=0).as_py():
        cells = cells.cast(pa.int64(), safe=False)
    cells = cells.cast(pa.string())
    if not pc.any(ending := pc.ends_with(cells, ".0")).as_py():
        return cells
    bare = pc.utf8_slice_codeunits(cells, 0, -2)
    return pc.if_else(pc.and_(ending, pc.ascii_is_decimal(bare)), bare, cells)
