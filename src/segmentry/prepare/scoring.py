"""A model's preparation, applied to new rows or lines."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.spool import Spool
from segmentry.config.table import ColumnType
from segmentry.ingest.reading import Reading
from segmentry.prepare import queries
from segmentry.prepare.database import database
from segmentry.prepare.joins import check_join
from segmentry.prepare.ledger import piled
from segmentry.prepare.preparing import plainly, prepared_rows
from segmentry.prepare.records import SPAN, Preparation, Span
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.source import add_joined, lines_in, plain_rows, with_keys

SHORTEST, LONGEST = 2 / 3, 2  # times the model's span; orders and spend grow with it
NEARLY = timedelta(31)  # lines that end this close before the model's day are some of its own customers'


@dataclass(frozen=True)
class Options:
    as_of: date | None
    accept: Collection[str]
    as_of_option: str  # as this interface spells them, with {} for the value
    accept_option: str


def raw_types(preparation: Preparation) -> dict[str, ColumnType]:
    """A key that was all numbers may now have letters too, so its cells decide."""
    return {
        name: kind for name, kind in preparation.kinds.items() if name not in preparation.keys or kind == "text"
    }


def prepare_for_scoring(
    preparation: Preparation,
    rows: SourceRows,
    files: Mapping[str, Path],
    options: Options,
    out: Spool,
    threads: int,
) -> date | None:
    """Returns the day to which a ledger was rolled up."""
    rows = with_keys(_renamed(rows, preparation), preparation)
    with database(threads) as db:
        add_joined(db, preparation, files)
        for place, join in enumerate(preparation.joins):
            source = plain_rows(db, rows, list(preparation.kinds))
            check_join(db, join, queries.joined(preparation.replace(joins=preparation.joins[:place]), source))
        if not preparation.transactions:
            out.write(prepared_rows(db, preparation, rows, list(preparation.kinds)))
            return None
        ledger = piled(db, preparation, lines_in(db, preparation, rows), rows.reading.rows)
        span = _span(preparation, ledger.extent, options)
        out.write(map(plainly, ledger.customers(ledger.summed(span))))
        return span.last


class _Renamed(Spool):
    def __init__(self, spool: Spool, names: Mapping[str, str]) -> None:
        self._spool, self._names = spool, names

    def tables(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        theirs = {ours: name for name, ours in self._names.items()}
        for table in self._spool.tables(columns and [theirs.get(name, name) for name in columns]):
            yield table.rename_columns([self._names.get(name, name) for name in table.column_names])


def _renamed(rows: SourceRows, preparation: Preparation) -> SourceRows:
    """With the columns spelled as the model knows them."""
    spools: list[Spool] = []
    readings: list[Reading] = []
    for spool, part in zip(rows.spools, rows.readings, strict=True):
        if missing := [name for name in preparation.kinds if not match_column(name, part.kinds)]:
            raise SegmentryError(
                f"The table lacks {', '.join(map(repr, missing))}, which the model needs. "
                f"Restore or rename the column."
            )
        names = {match_column(name, part.kinds) or name: name for name in preparation.kinds}
        spools.append(_Renamed(spool, names))
        readings.append(
            part.replace(
                kinds={names.get(name, name): kind for name, kind in part.kinds.items()},
                notations={names.get(name, name): found for name, found in part.notations.items()},
                empty=[names.get(name, name) for name in part.empty],
            )
        )
    return SourceRows(spools, readings, rows.exports)


def _span(preparation: Preparation, extent: Span, options: Options) -> Span:
    fitted, transactions = preparation.span, preparation.transactions
    assert fitted and transactions
    ends_early = not options.as_of and extent.last < fitted.last - NEARLY
    last = options.as_of or (extent.last if ends_early else max(extent.last, fitted.last))
    start = last - timedelta(fitted.days - 1) if transactions.window else extent.first
    covered = Span(first=max(start, extent.first), last=last)
    if SPAN not in options.accept and not SHORTEST <= covered.days / fitted.days <= LONGEST:
        short = covered.days < fitted.days
        raise SegmentryError(
            f"These lines cover {max(covered.days, 0):,} days, "
            f"and the model was fitted on {fitted.days:,}, so every "
            f"customer would seem to have bought {'less' if short else 'more'}. "
            f"Give it the lines of about as many "
            f"days or, if these are the customers' whole history, pass {options.accept_option.format(SPAN)}."
        )
    if ends_early:
        raise SegmentryError(
            f"These lines end on {extent.last}, and the model's on {fitted.last}. "
            f"Pass the day up to which they "
            f"are complete, such as {options.as_of_option.format(extent.last)}."
        )
    return covered
