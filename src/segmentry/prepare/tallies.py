"""Sums, extremes and distinct counts per customer, taken from piles several times as fast as SQL would.

What to tally, and of which lines, is still said only by `Sums`: DuckDB judges its conditions on the
kinds of line.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa
from sqlglot import exp

from segmentry.common.arrays import Array
from segmentry.common.progress import tell_progress
from segmentry.common.spool import Spool
from segmentry.common.threads import stream_threads
from segmentry.prepare import queries
from segmentry.prepare.database import Database
from segmentry.prepare.line_kinds import EXACT, KIND
from segmentry.prepare.piles import FITS, Pile, Piles
from segmentry.prepare.sums import Sums, Tally

_DAY = "day_number"
_FAR = 2**31 - 1  # beyond any day or place


def tallied(db: Database, piles: Piles, sums: Sums) -> exp.Query:
    """What `sums.of` gives for the lines of these piles."""
    conditions = list(dict.fromkeys(tally.condition for tally in sums.tallies()))
    tests = ", ".join(f"COALESCE({condition}, FALSE) AS c{n}" for n, condition in enumerate(conditions))
    fated = sums.fated(piles.kinds.as_lines(db, piles.places))
    judged = pa.concat_tables(db.batches(queries.query(f"SELECT place, {tests} FROM fated", fated=fated)))
    passing = {condition: np.zeros(len(piles.kinds.codes), bool) for condition in conditions}
    for kinds, answers in zip(passing.values(), judged.columns[1:], strict=True):
        kinds[judged["place"].to_numpy()] = answers.to_numpy()
    names = {
        tally: f"t{n}"
        for n, tally in enumerate(sums.tallies())
        if tally.how in ("MIN", "MAX") or passing[tally.condition].any()
    }
    tallier = _Tallier(names, passing, piles.kinds.days(), sum(map(abs, piles.kinds.units)) >= FITS)
    spool = Spool(db.scratch / "tallies.arrow")
    with spool.writer() as add:
        tables = stream_threads(lambda place: tallier.of(piles.read(place)), range(piles.count), db.threads)
        for done, table in enumerate(tables, 1):
            add(table)
            tell_progress("summing per customer", done, piles.count)
    return queries.query(
        f"SELECT customer, {sums.columns(lambda tally: names.get(tally, '0'))} FROM tallies",
        tallies=db.stream("segmentry_tallies", table.schema, spool.tables),
    )


@dataclass(frozen=True)
class _Tallier:
    names: dict[Tally, str]
    passing: dict[str, Array]  # per condition, whether each kind meets it
    days: Array  # of each kind
    huge: bool  # whether a sum might overflow

    def of(self, pile: Pile) -> pa.Table:
        count, kinds = len(pile.values["customer"]), pile.lines[KIND].astype(np.intp)
        lines = pile.lines | {"customer": pile.lines["customer"].astype(np.intp), _DAY: self.days.take(kinds)}
        rows = cache(lambda condition: np.flatnonzero(self.passing[condition].take(kinds)))
        cells = cache(lambda condition, column: lines[column].take(rows(condition)))
        columns = {"customer": pile.values["customer"]}
        for tally, name in self.names.items():
            own = partial(cells, tally.condition)
            if tally.how == "SUM":
                columns[name] = _sums(own("customer"), own(tally.column), count, self.huge)
            elif tally.how == "DISTINCT":
                columns[name] = _distinct(own("customer"), own(tally.column), count)
            else:
                values = pile.values.get(tally.column)
                columns[name] = _extremes(own("customer"), own(tally.column), count, tally.how, values)
        present = np.bincount(lines["customer"], minlength=count) > 0
        return pa.table(columns) if present.all() else pa.table(columns).filter(present)


def _sums(customers: Array, cells: Array, count: int, huge: bool) -> pa.Array:
    sums = np.zeros(count, object if huge else np.int64)
    np.add.at(sums, customers, cells.astype(sums.dtype, copy=False))
    return pa.array(sums, EXACT if huge else pa.int64())


def _distinct(customers: Array, cells: Array, count: int) -> pa.Array:
    """The cells have no blanks, by the tally's condition."""
    pairs = np.sort((customers << 32) + (cells + np.int64(_FAR)))
    return pa.array(np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=count))


def _extremes(customers: Array, cells: Array, count: int, how: str, values: pa.Array | None) -> pa.Array:
    """Of the cells themselves, or of the `values` whose places they are."""
    if values is not None and values.null_count:
        filled = cells < len(values) - 1
        customers, cells = customers[filled], cells[filled]
    extreme, none = (np.minimum, _FAR) if how == "MIN" else (np.maximum, -_FAR)
    found = np.full(count, none, cells.dtype)
    extreme.at(found, customers, cells)
    ends = pa.array(found, mask=found == none)
    return ends if values is None else values.take(ends)
