"""One ledger as a drop per week, month or quarter, each named by the content of its lines."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from segmentry.common.arrays import Array
from segmentry.common.progress import tell_progress
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Reading
from segmentry.prepare import spans
from segmentry.prepare.key_hashes import key_hashes, mixed
from segmentry.prepare.ledger import PiledLedger
from segmentry.prepare.line_kinds import KIND
from segmentry.prepare.listing import Period, Periods
from segmentry.prepare.piles import Pile
from segmentry.prepare.queries import day_number
from segmentry.prepare.records import Span
from segmentry.prepare.reduced import Origin, as_stored, write_piles


def reduce_into_periods(
    ledger: PiledLedger, reading: Reading, every: str, window: str | None, path: Path
) -> Periods:
    """Writes the piles to `path`, each by day, so that a period reads only its own lines."""
    extent, kinds = ledger.extent, ledger.piles.kinds
    window = window or spans.default_window(every, extent)
    shut = set(range(7)) - {day.day.weekday() for day in ledger.days(extent)}
    ends = list(spans.periods(every, window, extent, shut))
    preparation = ledger.preparation.replace(transactions=ledger.transactions.replace(window=window))
    hashes = _stored(ledger, Origin(preparation=preparation, reading=reading, kinds=kinds), path)
    days, codes, lines = kinds.days(), np.array(kinds.codes, "<i8"), np.array(kinds.copies)

    def inside(span: Span) -> Array:
        within: Array = (days >= day_number(span.first)) & (days <= day_number(span.last))
        return within

    periods = []
    for name, last in ends:
        first = (spans.before_backtest(extent, window, last) or spans.within(extent, window, last)).first
        own = inside(Span(first=first, last=last))
        content = f"{window} {first}".encode() + codes[own].tobytes() + hashes[own].astype("<u8").tobytes()
        sha256 = hashlib.sha256(content).hexdigest()
        periods.append(Period(name=name, first=first, last=last, sha256=sha256, lines=int(lines[own].sum())))
    return Periods(periods=periods, strays=int(lines[kinds.kept() & ~inside(extent)].sum()))


def _stored(ledger: PiledLedger, origin: Origin, path: Path) -> Array:
    """Returns a hash of the lines of each kind."""
    piles, count = ledger.piles, len(ledger.piles.kinds.codes)
    hashes = np.zeros(count, np.uint64)

    def sorted_pile(place: int) -> tuple[Pile, Array]:
        pile = piles.read(place)
        values = {
            name: as_stored(name, pa.chunked_array([cells]), origin.preparation).combine_chunks()
            for name, cells in pile.values.items()
        }
        kinds = pile.lines[KIND].astype(np.min_scalar_type(count))  # short numbers sort in linear time
        pile = Pile(pile.lines, values).where(np.argsort(kinds, kind="stable"))
        line_hashes = _hashes(pile)
        del values["order_key"]  # orders are only counted
        return pile, line_hashes

    def counted() -> Iterator[Pile]:
        for done, (pile, own) in enumerate(
            stream_threads(sorted_pile, range(piles.count), ledger.db.threads), 1
        ):
            np.add.at(hashes, pile.lines[KIND], own)
            yield pile
            tell_progress("sorting by day", done, piles.count)

    write_piles(path, origin, counted())
    return hashes


def _hashes(pile: Pile) -> Array:
    """Each is linear in its line's sums, so their sum owes nothing to how the lines were ordered or merged."""
    keys = np.zeros(len(pile.lines[KIND]), np.uint64)
    for name, values in sorted(pile.values.items()):
        keys = mixed(keys + key_hashes(values)[pile.lines[name]])
    copies, units, odd = pile.lines["copies"].view(np.uint64), pile.lines["units"].view(np.uint64), np.uint64(1)
    hashes: Array = (keys | odd) * copies + (mixed(keys) | odd) * units
    return hashes
