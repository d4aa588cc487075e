"""What is summed per customer, and the customers and the waterfall that follow from the sums."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlglot import exp

from segmentry.prepare.expressions import quoted
from segmentry.prepare.queries import UNITS, Relation, attribute_columns, finished, query
from segmentry.prepare.records import (
    AVERAGE_ORDER,
    LATER_PURCHASES,
    LATER_SPEND,
    ORDERS,
    RECENCY,
    RETURNED_SHARE,
    SPEND,
    TENURE,
    Preparation,
    Transactions,
)

EARLIER = "earlier_"  # starts the names of the back-test's sums
_UNCOUNTED = ("filtered", "no_customer", "unreadable", "outside")  # the fates that are numbered 1 to 4


class Tally(NamedTuple):
    """One aggregate over those of a customer's lines that meet the condition.

    Of the keys, a condition may ask only whether they are blank, and of the units only their sign too.
    """

    how: Literal["SUM", "MIN", "MAX", "DISTINCT"]
    column: str
    condition: str

    def sql(self) -> str:
        if self.how == "DISTINCT":
            return f"COUNT(DISTINCT {self.column}) FILTER (WHERE {self.condition})"
        return f"{self.how}(CASE WHEN {self.condition} THEN {self.column}{' ELSE 0' * (self.how == 'SUM')} END)"


@dataclass(frozen=True)
class Sums:
    """What is summed per customer. The days are numbers, or SQL that gives one."""

    transactions: Transactions
    first: int | str
    last: int | str
    earlier: tuple[int, int] | None = None  # the back-test's first and last day

    def of(self, lines: Relation) -> exp.Query:
        """A row per customer, and one for the lines with none."""
        return query(
            f"SELECT customer, {self.columns(Tally.sql)} FROM fated GROUP BY customer", fated=self.fated(lines)
        )

    def fated(self, lines: Relation) -> exp.Query:
        """The lines, with what the conditions ask of them."""
        fates = ", ".join(
            f"""CASE WHEN kept = 0 THEN 1 WHEN customer IS NULL THEN 2
            WHEN day_number IS NULL OR units IS NULL THEN 3
            WHEN day_number < {first} OR day_number > {last} THEN 4
            WHEN units > 0 THEN 6 ELSE 5 END AS {prefix}fate"""
            for prefix, (first, last) in self._spans.items()
        )
        return query(f"SELECT ledger.*, {fates} FROM ledger", ledger=lines)

    def tallies(self) -> list[Tally]:
        found: dict[Tally, str] = {}
        self.columns(lambda tally: found.setdefault(tally, ""))
        return list(found)

    def columns(self, spelled: Callable[[Tally], str]) -> str:
        """As a SELECT lists them, with each tally as `spelled` gives it."""

        def total(column: str, condition: str) -> str:
            return spelled(Tally("SUM", column, condition))

        sums: dict[str, str] = {}
        for prefix, (_, last) in self._spans.items():
            sums |= {prefix + name: sql for name, sql in self._within(f"{prefix}fate", last, spelled).items()}
        for number, fate in enumerate(_UNCOUNTED, 1):
            sums[f"{fate}_lines"] = total("copies", f"fate = {number}")
            sums[f"{fate}_units"] = total("units", f"fate = {number}")
        if self.earlier:
            later = f"{EARLIER}fate = 4 AND day_number > {self.earlier[1]} AND day_number <= {self.last}"
            sums |= {
                "later_units": total("units", later),
                "later_lines": total("copies", f"{later} AND units > 0"),
            }
        return ", ".join(f"{sql} AS {name}" for name, sql in sums.items())

    @property
    def _spans(self) -> dict[str, tuple[int | str, int | str]]:
        return {"": (self.first, self.last), **({EARLIER: self.earlier} if self.earlier else {})}

    def _within(self, fate: str, last: int | str, spelled: Callable[[Tally], str]) -> dict[str, str]:
        bought, counted = f"{fate} = 6", f"{fate} >= 5"
        orders = spelled(Tally("DISTINCT", "day_number", f"{bought} AND order_key IS NULL"))
        if self.transactions.order:
            orders += " + " + spelled(Tally("DISTINCT", "order_key", f"{bought} AND order_key IS NOT NULL"))
        sums = {
            "recency": f"{last} - {spelled(Tally('MAX', 'day_number', bought))}",
            "tenure": f"{last} - {spelled(Tally('MIN', 'day_number', bought))}",
            "order_count": orders,
            "bought": spelled(Tally("SUM", "units", bought)),
            "counted_lines": spelled(Tally("SUM", "copies", counted)),
            "counted_units": spelled(Tally("SUM", "units", counted)),
        }
        for level, _ in enumerate(self.transactions.levels, 1):
            sums[f"bought_{level}"] = spelled(Tally("SUM", "units", f"{bought} AND mix_level = {level}"))
        for name in attribute_columns(self.transactions):
            least, most = spelled(Tally("MIN", name, counted)), spelled(Tally("MAX", name, counted))
            sums[name] = f"CASE WHEN {least} = {most} THEN {most} END"  # a blank where the lines disagree
        return sums


def customers_of(transactions: Transactions, sums: Relation, earlier: bool = False) -> exp.Query:
    """Those who bought something. `earlier` gives the back-test's, with what they went on to do."""
    own = f"sums.{EARLIER * earlier}"
    bought, spend = f"CAST({own}bought AS DOUBLE)", f"CAST({own}counted_units AS DOUBLE) / {UNITS}"
    columns = {
        transactions.customer: "sums.customer",
        RECENCY: f"CAST({own}recency AS BIGINT)",
        ORDERS: f"{own}order_count",
        SPEND: spend,
        TENURE: f"CAST({own}tenure AS BIGINT)",
        AVERAGE_ORDER: f"{spend} / {own}order_count",
        RETURNED_SHARE: f"CAST({own}bought - {own}counted_units AS DOUBLE) / {bought}",
        **{
            name: f"CAST({own}bought_{n} AS DOUBLE) / {bought}" for n, name in enumerate(transactions.levels, 1)
        },
        **{name: f"{own}a{place}" for place, name in enumerate(transactions.attributes)},
    }
    if earlier:
        columns |= {
            LATER_SPEND: f"CAST(sums.later_units AS DOUBLE) / {UNITS}",
            LATER_PURCHASES: "CAST(sums.later_lines AS BIGINT)",
        }
    listed = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in columns.items())
    return query(f"SELECT {listed} FROM sums WHERE {own}order_count > 0", sums=sums)


def waterfall(preparation: Preparation, sums: Relation) -> exp.Query:
    """One row. For each `Fate` in turn: its lines, their units, and the customers whom they belong to."""
    transactions = preparation.transactions
    assert transactions
    passes = (
        f"customer IN (SELECT {quoted(transactions.customer)} FROM segmented)" if preparation.where else "TRUE"
    )
    fates = [(fate, "TRUE") for fate in _UNCOUNTED]
    fates += [("counted", f"order_count {rest}") for rest in ("= 0", "> 0 AND NOT passes", "> 0 AND passes")]
    figures = ", ".join(
        f"SUM(CASE WHEN {part}_lines > 0 AND {condition} THEN {figure} ELSE 0 END)"
        for part, condition in fates
        for figure in (f"{part}_lines", f"{part}_units", "CAST(customer IS NOT NULL AS INT)")
    )
    return query(
        f"SELECT {figures} FROM (SELECT *, {passes} AS passes FROM sums)",
        sums=sums,
        segmented=finished(preparation, customers_of(transactions, sums)),
    )
