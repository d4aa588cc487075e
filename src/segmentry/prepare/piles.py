"""One pass over a ledger deals its lines into piles of whole customers, each of which fits in memory.

Nothing here knows what the lines will be summed to; see tallies.py.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.progress import tell_progress
from segmentry.common.threads import stream_threads
from segmentry.prepare.key_hashes import shared_out
from segmentry.prepare.line_kinds import KIND, Kinds

PILE_LINES = 400_000  # whose keys fit in a processor's cache
MANY_PILES = 100  # more cut each batch into slivers, so from here on they first grow
MOST_PILE_LINES = 2_000_000
SUMMED = ("copies", "units")
FITS = 2**62  # a sum below this is safe in 64 bits, even if it was reckoned in floats


@dataclass(frozen=True)
class Pile:
    """Lines as whole numbers. KIND is a place among the ledger's kinds, and a key one among its `values`."""

    lines: dict[str, Array]
    values: dict[str, pa.Array]  # an attribute's are sorted, with the blank last

    def where(self, rows: Array | slice) -> "Pile":
        return Pile({name: cells[rows] for name, cells in self.lines.items()}, self.values)


@dataclass(frozen=True)
class Piles:
    kinds: Kinds
    count: int
    read: Callable[[int], Pile]  # in any thread
    places: range  # of the kinds that the piles hold


def deal(tables: Iterable[pa.Table], lines: int, file: Path, threads: int) -> Piles:
    """`tables` are as `with_kinds` gives them, and at least one. `lines` is about their number."""
    count = max(min(lines // PILE_LINES, MANY_PILES), lines // MOST_PILE_LINES) + 1
    copies, units, done = Counter[int](), Counter[int](), 0
    pieces: list[list[tuple[int, int]]] = [[] for _ in range(count)]  # the start and size of each in the file
    with pa.OSFile(str(file), "wb") as out:
        safe = (part for table in tables for part in _safe_to_add(table))
        for sums, batch, ends in stream_threads(partial(_dealt, count), safe, threads):
            for total, name in zip((copies, units), SUMMED, strict=True):
                total.update(dict(zip(sums[KIND].to_pylist(), sums[name].to_pylist(), strict=True)))
            for own, start, end in zip(pieces, [0, *ends[:-1]], ends, strict=True):
                if end > start or not own:
                    own.append((out.tell(), out.write(batch.slice(start, end - start).serialize())))
            tell_progress("reading lines", done := done + (pc.sum(sums["copies"]).as_py() or 0), lines)
    kinds, schema = Kinds.of(copies, units), batch.schema
    codes = pa.array(kinds.codes, pa.int64())

    def read(place: int) -> Pile:
        with pa.OSFile(str(file)) as stored:
            found = [
                pa.ipc.read_record_batch(stored.read_at(size, start), schema) for start, size in pieces[place]
            ]
        return _coded(pa.Table.from_batches(found), codes)

    return Piles(kinds, count, read, range(len(codes)))


def _safe_to_add(table: pa.Table) -> Iterator[pa.Table]:
    if len(table) < 2 or np.abs(table["units"].to_numpy()).sum(dtype=float) < FITS:
        yield table
    else:
        yield from _safe_to_add(table[: len(table) // 2])
        yield from _safe_to_add(table[len(table) // 2 :])


def _dealt(count: int, table: pa.Table) -> tuple[pa.Table, pa.RecordBatch, list[int]]:
    """The sums per kind; the lines, pile after pile; and where each pile ends."""
    table = _merged(table)
    sums = _per_kind(table)
    if table["customer"].null_count:  # they may be most of the lines, and would all land on one pile
        known = table["customer"].is_valid()
        anonymous = _per_kind(table.filter(pc.invert(known)))
        table = pa.concat_tables([table.filter(known), anonymous], promote_options="default")
    batch = pa.record_batch([cells.combine_chunks() for cells in table.columns], table.column_names)
    if count == 1:
        return sums, batch, [len(batch)]
    piles = shared_out(batch["customer"], count).astype(np.uint16)
    ends = np.bincount(piles, minlength=count).cumsum().tolist()
    return sums, batch.take(np.argsort(piles, kind="stable")), ends


def _merged(table: pa.Table) -> pa.Table:
    """Neighbours that differ only in their sums, as an order's lines mostly do, become one line."""
    if len(table) < 2:
        return table
    alike, keys = np.ones(len(table) - 1, bool), [name for name in table.column_names if name not in SUMMED]
    for name in sorted(keys, key=lambda name: name != KIND):
        this, last = table[name][1:], table[name][:-1]
        same = pc.equal(this, last)
        if same.null_count:
            same = pc.coalesce(same, pc.and_(this.is_null(), last.is_null()))
        alike &= same.to_numpy()
        if np.count_nonzero(alike) < len(alike) / 8:  # too few to repay the copy
            return table
    starts = np.flatnonzero(first := np.append(True, ~alike))
    merged = table.select(keys).filter(first)
    for name in SUMMED:
        totals = table[name].to_numpy().cumsum()
        merged = merged.append_column(name, [np.diff(totals[np.append(starts[1:], 0) - 1], prepend=0)])
    return merged


def _per_kind(table: pa.Table) -> pa.Table:
    sums = table.group_by(KIND, use_threads=False).aggregate([(name, "sum") for name in SUMMED])
    return sums.rename_columns({f"{name}_sum": name for name in SUMMED})


def _coded(table: pa.Table, kinds: pa.Array) -> Pile:
    lines, values = {name: table[name].to_numpy() for name in SUMMED}, {}
    lines[KIND] = pc.index_in(table[KIND], kinds).to_numpy()
    for name in (name for name in table.column_names if name not in lines):
        coded = table[name].combine_chunks().dictionary_encode(null_encoding="encode")
        lines[name], values[name] = coded.indices.to_numpy(), coded.dictionary
        if name not in ("customer", "order_key"):
            rising = pc.sort_indices(values[name]).to_numpy()
            lines[name], values[name] = (
                np.argsort(rising).astype(np.int32)[lines[name]],
                values[name].take(rising),
            )
    return Pile(lines, values)
