"""The preparation as a model stores it, and what the prepare step found."""

import re
from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Any, Literal

from segmentry.common.records import Record
from segmentry.ingest.formats import table_stem
from segmentry.ingest.notation import Notation
from segmentry.ingest.reading import Kind, Reading

RECENCY, ORDERS, SPEND = FEATURES = ("recency_days", "orders", "spend")
TENURE, AVERAGE_ORDER, RETURNED_SHARE = DESCRIBED = ("tenure_days", "average_order", "returned_share")
LATER_SPEND, LATER_PURCHASES = "segmentry_later_spend", "segmentry_later_purchases"  # for the back-test
SPAN = "span"  # what scoring's `accept` calls a ledger's length
ROW = "segmentry_row"  # a prepared row's place, from 0: in the source, or among a roll-up's customers

# What becomes of a line. The first that applies holds.
Fate = Literal["filtered", "no_customer", "unreadable", "outside", "returns_only", "excluded", "segmented"]


def table_name(file: str) -> str:
    return re.sub(r"\W+", "_", table_stem(Path(file))).strip("_").lower() or "joined"


def joined_files(paths: list[Path]) -> dict[str, Path]:
    return {table_name(path.name): path for path in paths}


def joined_copy(table: str) -> str:
    """Its file in a version's folder."""
    return f"joined_{table}.parquet"


class Expression(Record):
    sql: str  # checked, in DuckDB's dialect, with its columns spelled as the table has them
    text: str  # as a person would write it
    columns: list[str]


class Join(Record):
    table: str  # its name in SQL, and in a version's folder
    key: dict[str, str]  # each of our columns, and the joined table's that it must equal
    columns: dict[str, str]  # the name of each added column, and its name in the joined table
    kinds: dict[str, Kind]  # by the joined table's names
    notations: dict[str, Notation] = {}


class Transactions(Record):
    """How lines become customers."""

    customer: str
    date: str
    order: str | None  # without one, a day's purchases are one order
    amount: Expression
    where: Expression | None = None
    mix: str | None = None
    levels: dict[str, str | float] = {}  # of `mix`, by the column that holds each one's share
    attributes: list[str] = []  # columns that are constant per customer
    anonymous: list[str] = []  # keys, such as "guest", that stand for no customer
    caseless: bool = False  # the keys are e-mail addresses, and count in lower case
    window: str | None = None  # such as 12m
    inferred: list[str] = []  # the parts that no setting gave

    @property
    def columns(self) -> list[str]:
        """Those that a line needs."""
        named = [self.customer, self.date, self.order, *self.amount.columns, self.mix, *self.attributes]
        return list(dict.fromkeys(filter(None, [*named, *(self.where.columns if self.where else [])])))

    @property
    def as_settings(self) -> dict[str, str]:
        """The parts that can be inferred, as a config states them."""
        order = self.order or "none"
        return {"customer": self.customer, "date": self.date, "order": order, "amount": self.amount.text}

    @property
    def made(self) -> list[str]:
        """The columns of the roll-up."""
        return [self.customer, *FEATURES, *DESCRIBED, *self.levels, *self.attributes]


class Span(Record):
    """The days whose lines count, both included."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


class Preparation(Record):
    stated: dict[str, Any] = {}  # the settings that it was learned under
    kinds: dict[str, Kind]  # of the source's own columns
    notations: dict[str, Notation] = {}
    joins: list[Join] = []
    transactions: Transactions | None = None
    span: Span | None = None  # of a ledger, in this version
    derive: dict[str, Expression] = {}
    where: Expression | None = None

    @property
    def keys(self) -> list[str]:
        return (
            list(filter(None, [self.transactions.customer, self.transactions.order]))
            if self.transactions
            else []
        )

    @property
    def joined_kinds(self) -> dict[str, Kind]:
        """Of the source's columns and of those that the joins add."""
        added = {name: join.kinds[theirs] for join in self.joins for name, theirs in join.columns.items()}
        return self.kinds | added

    def only_for(self, wanted: Collection[str]) -> "Preparation":
        """Without the derived columns, attributes and joins that these prepared columns do not need."""
        needed = {*wanted, *(self.where.columns if self.where else [])}
        derive: dict[str, Expression] = {}
        for name, expression in reversed(self.derive.items()):
            if name in needed:
                derive = {name: expression} | derive
                needed.update(expression.columns)
        if transactions := self.transactions:
            transactions = transactions.replace(attributes=[n for n in transactions.attributes if n in needed])
            needed = set(transactions.columns)
        joins: list[Join] = []
        for join in reversed(self.joins):
            if columns := {name: theirs for name, theirs in join.columns.items() if name in needed}:
                joins.insert(0, join.replace(columns=columns))
                needed.update(join.key)
        kinds = {name: kind for name, kind in self.kinds.items() if name in needed}
        return self.replace(kinds=kinds, joins=joins, transactions=transactions, derive=derive)


class Flow(Record):
    """The lines that met one fate."""

    fate: Fate
    lines: int
    money: float
    customers: int


class Day(Record):
    """The lines of one day that passed the filter."""

    day: date
    lines: int
    anonymous: int  # lines
    purchases: int  # lines
    bought: float


class Prepared(Record):
    """Empty for a table that is segmented as it is."""

    preparation: Preparation | None = None
    reading: Reading | None = None  # of the prepared table
    waterfall: list[Flow] = []
    repeats: int = 0  # lines that overlapping exports held more than once
    days: list[Day] = []
    earlier: Span | None = None  # what the back-test's customers were rolled up from

    @property
    def transactions(self) -> Transactions | None:
        return self.preparation.transactions if self.preparation else None
