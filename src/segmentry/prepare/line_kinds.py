"""A line's kind: all that the roll-up's conditions can tell of it, as one number that grows with its day.

A ledger has a few kinds per day, so SQL need judge only those, and not every line.
"""

from collections import Counter
from typing import Self

import numpy as np
import pyarrow as pa
from sqlglot import exp

from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.prepare import queries
from segmentry.prepare.database import Database

KIND = "kind"
EXACT = pa.decimal128(38)  # for sums that 64 bits might not hold

_NO_DAY = -(2**31)
_CUSTOMER, _ORDER, _KEPT, _AMOUNT, _PURCHASE, _LEVEL = (2**bit for bit in range(6))
_DAY = 2**16


def with_kinds(lines: queries.Relation, attributes: list[str]) -> exp.Query:
    """`lines` are as `queries.lines_of` gives them."""
    flags = {
        "customer IS NOT NULL": _CUSTOMER,
        "order_key IS NOT NULL": _ORDER,
        "kept = 1": _KEPT,
        "units IS NOT NULL": _AMOUNT,
        "units > 0": _PURCHASE,
    }
    parts = [f"CASE WHEN {condition} THEN {flag} ELSE 0 END" for condition, flag in flags.items()]
    parts += [f"mix_level * {_LEVEL}", f"COALESCE(CAST(day_number AS BIGINT), {_NO_DAY}) * {_DAY}"]
    return queries.query(
        f"""SELECT {", ".join(["customer", "order_key", *attributes])}, {" + ".join(parts)} AS {KIND},
        CAST(copies AS BIGINT) AS copies, CAST(COALESCE(units, 0) AS BIGINT) AS units FROM ledger""",
        ledger=lines,
    )


class Kinds(Record):
    """Those that a ledger has, in their sequence, with the sums of their lines."""

    codes: list[int]
    copies: list[int]
    units: list[int]

    @classmethod
    def of(cls, copies: Counter[int], units: Counter[int]) -> Self:
        codes = sorted(copies)
        return cls(codes=codes, copies=[copies[n] for n in codes], units=[units[n] for n in codes])

    def days(self) -> Array:
        """Kinds with no day come before all others."""
        return np.array(self.codes, np.int64) // _DAY

    def kept(self) -> Array:
        return np.array([code & _KEPT for code in self.codes], bool)

    def as_lines(self, db: Database, places: range) -> queries.Relation:
        """A line for each of these kinds, in which `place` is its own, and 1 stands for any key."""
        own = slice(places.start, places.stop)
        codes, days = np.array(self.codes[own], np.int64), self.days()[own]
        table = pa.table(
            {
                "place": np.arange(places.start, places.stop),
                "customer": pa.array(np.ones_like(codes), mask=codes & _CUSTOMER == 0),
                "order_key": pa.array(np.ones_like(codes), mask=codes & _ORDER == 0),
                "day_number": pa.array(days, mask=days == _NO_DAY),
                "kept": codes // _KEPT % 2,
                "mix_level": codes % _DAY // _LEVEL,
                "copies": pa.array(self.copies[own], pa.int64()),
                "units": pa.array(self.units[own], EXACT, mask=codes & _AMOUNT == 0),
            }
        )
        return db.hold("segmentry_kinds", table)
