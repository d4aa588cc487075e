"""How a ledger's lines become customers: as the settings say, and otherwise as its columns show."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common import vocabulary as names
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.common.threads import stream_threads
from segmentry.common.vocabulary import is_term, named
from segmentry.common.vocabulary.languages import terms
from segmentry.config.preparing import TransactionSettings
from segmentry.prepare import ledger_columns as columns
from segmentry.prepare.expressions import checked
from segmentry.prepare.recognise import Suspect, unclear
from segmentry.prepare.records import DESCRIBED, FEATURES, Transactions
from segmentry.prepare.sampling import Table

MOST_LEVELS, RARE_LEVEL = 12, 0.01  # of the mix; more would drown recency, orders and spend
MOST_ATTRIBUTES = 20  # each is kept in memory for every customer
FEW_STATES = 20  # a text column with more levels is no status
_STAND_INS = ("0", "-1")
FAR_MORE = 10  # times the lines of the busiest other customers, by which such a key shows that it is nobody's
_SETTING = "prepare.transactions"


def learn_transactions(
    table: Table, given: TransactionSettings, suspect: Suspect | None, asked: bool, min_rows: int
) -> tuple[Transactions, list[str]]:
    """Also the warnings. `asked` says that the rows are known to be lines, whatever else they resemble."""
    kinds = table.kinds

    def stated(part: str) -> str | None:
        name = getattr(given, part)
        return name and require_column(name, kinds, f"{_SETTING}.{part}")

    customer = stated("customer") or (
        suspect.customer if suspect else next(iter(columns.customer_columns(kinds)), None)
    )
    if not customer:
        raise unclear("no column is named like the customer", dict.fromkeys(["customer", "date", "amount"]))
    sample = suspect.sample if suspect and suspect.customer == customer else table.sample(customer, list(kinds))
    if sample.empty:
        raise SegmentryError(f"No line has a customer in '{customer}'.")
    date = stated("date") or columns.find_date(sample, kinds, customer)
    if date and kinds[date] != "date":
        raise SegmentryError(
            f"{_SETTING}.date: '{date}' does not hold dates. If it should, say so in columns.types."
        )
    no_order = (given.order or "").lower() == "none" and not match_column("none", kinds)
    order = None if no_order else stated("order") or columns.find_order(sample, kinds, customer)
    amount = (
        columns.Found(given.amount)
        if given.amount
        else columns.find_amount(sample, kinds, order, [customer, order])
    )
    if amount.value and not (amount.doubt or given.amount or given.where):
        amount = _with_its_sign(amount.value, sample, table)
    settled = given.customer or (
        asked
        and suspect
        and suspect.customer in columns.customer_columns(kinds)
        and not suspect.doubt.startswith("either")
    )
    doubt = suspect.doubt if suspect and not settled else ""
    if (doubt := doubt or ("" if date else "no column holds the dates of purchases") or amount.doubt) or not (
        date and amount.value
    ):
        parts = {
            "customer": customer,
            "date": date,
            **({"order": order} if order else {}),
            "amount": amount.value,
            **({"where": amount.where} if amount.where else {}),
        }
        raise unclear(doubt, parts, bool(suspect and suspect.snapshots))
    found = Transactions(
        customer=customer,
        date=date,
        order=order,
        amount=checked(amount.value, kinds, f"{_SETTING}.amount"),
        where=checked(given.where, kinds, f"{_SETTING}.where") if given.where else None,
        mix=(mix := stated("mix")),
        levels=_levels(sample, mix, customer, min_rows) if mix else {},
        anonymous=_anonymous(table, customer, sample),
        caseless=kinds[customer] == "text"
        and bool(sample[customer].drop_duplicates().str.contains("@", regex=False).mean() > 0.5),
        window=given.window,
        inferred=[part for part in ("customer", "date", "order", "amount") if not getattr(given, part)],
    )
    if name_key(customer) in map(name_key, [*FEATURES, *DESCRIBED]):
        raise SegmentryError(
            f"{_SETTING}.customer: the roll-up makes a column '{customer}' of its own. Rename it."
        )
    taken = set(map(name_key, [*found.made, date, order, *found.amount.columns]))
    free = [name for name in kinds if name_key(name) not in taken]
    known = sample[~sample[customer].astype(str).isin(found.anonymous)]
    attributes = columns.find_attributes(known, customer, date, free)[:MOST_ATTRIBUTES]
    warnings = [] if given.where else [*_void_sales(sample, table), *_repeated_totals(found, sample)]
    return found.replace(attributes=attributes), warnings


def with_all_lines(found: Transactions, table: Table, min_rows: int) -> Transactions:
    """What was learned from some customers, with the parts that count every line learned again."""
    sample = table.sample(found.customer, list(dict.fromkeys(filter(None, [found.customer, found.mix]))))
    return found.replace(
        levels=_levels(sample, found.mix, found.customer, min_rows) if found.mix else {},
        anonymous=_anonymous(table, found.customer, sample),
    )


def _states(sample: pd.DataFrame, table: Table, topic: str) -> Iterator[tuple[str, str]]:
    """The levels of that topic, each after its column."""
    for name in (name for name, kind in table.kinds.items() if kind == "text"):
        levels = sample[name].dropna().unique()
        if 1 < len(levels) <= FEW_STATES:
            yield from ((name, level) for level in sorted(levels) if is_term(level, topic))


def _with_its_sign(amount: str, sample: pd.DataFrame, table: Table) -> columns.Found:
    """In doubt where lines are in several currencies, or their signs do not tell purchases from returns."""
    for name in table.kinds:
        if (
            named(name, names.CURRENCY)
            and table.kinds[name] == "text"
            and sample[name].str.upper().nunique() > 1
        ):
            return columns.Found(
                amount, f"'{name}' names several currencies, which the amount must bring to one"
            )
    expression = checked(amount, table.kinds, f"{_SETTING}.amount")
    values = sample[expression.columns].prod(axis=1, skipna=False)
    if (values < 0).sum() > (values > 0).sum():
        return columns.Found(
            f"-({expression.sql})", "most amounts are negative, and only a positive one is a purchase"
        )
    for name, level in _states(sample, table, names.REFUND):
        # "Credit" is a way to pay, too.
        paying = named(name, names.PAYMENT_METHOD) or sample[name].eq(level).mean() > 1 / 3
        if not paying and (values[sample[name] == level] > 0).mean() > 0.5:
            column = checked(name, table.kinds, "").sql
            signed = f"CASE WHEN {column} = '{level}' THEN -1 ELSE 1 END * {expression.sql}"
            return columns.Found(signed, f"the lines that '{name}' marks as paid back have no minus sign")
    return columns.Found(amount)


def _void_sales(sample: pd.DataFrame, table: Table) -> Iterator[str]:
    for name, level in _states(sample, table, names.VOID):
        yield (
            f"Lines whose '{name}' is '{level}' count like any other. To leave them out, "
            f"set {_SETTING}.where to: "
            f"{checked(name, table.kinds, '').sql} <> '{level}'"
        )


def _repeated_totals(found: Transactions, sample: pd.DataFrame) -> Iterator[str]:
    """No stop, since an order's lines may be tickets at one price."""
    read, stated = found.amount.columns, "amount" not in found.inferred
    if stated and len(read) == 1 and found.order and columns.is_the_orders(sample, read[0], found.order):
        yield (
            f"'{read[0]}' is the same on all the lines of an order, and counts on each. If it is the order's "
            f"total, spend is overstated: set {_SETTING}.where to one line of each order."
        )


def _levels(sample: pd.DataFrame, mix: str, customer: str, min_rows: int) -> dict[str, str | float]:
    """The commonest, and none that so few customers bought from that it would point to them."""
    cells = sample[mix].dropna()
    if cells.dtype.kind == "M":
        raise SegmentryError(f"{_SETTING}.mix: '{mix}' holds dates, and not a category.")
    keys = cells if cells.dtype.kind in "fiu" else cells.str.lower()
    found = pd.DataFrame({"level": cells, "buyer": sample[customer]}).groupby(keys)
    found = found.agg(level=("level", "min"), lines=("level", "size"), buyers=("buyer", "nunique"))
    found = found[(found["buyers"] >= min_rows) & (found["lines"] >= RARE_LEVEL * len(sample))]
    levels = sorted(found.nlargest(MOST_LEVELS, "lines")["level"].tolist())
    if not levels:
        raise SegmentryError(
            f"{_SETTING}.mix: no level of '{mix}' has {RARE_LEVEL:.0%} of the lines. Name a broader category."
        )
    if cells.dtype.kind in "fiu":
        return {f"share_{level:g}": float(level) for level in levels}
    return {f"share_{level}": level for level in levels}


def _anonymous(table: Table, customer: str, sample: pd.DataFrame) -> list[str]:
    words = {
        spelled(term.strip())
        for term in terms(names.NOBODY)
        for spelled in (str.lower, str.upper, str.title, str.capitalize)
    }
    words |= {word.replace(" ", "-") for word in words}
    is_text = table.kinds[customer] == "text"
    wanted = pa.array(
        [*words, *_STAND_INS, *(f"{key}.0" for key in _STAND_INS)] if is_text else map(int, _STAND_INS)
    )

    def among(batch: pa.Table) -> pa.StructArray:
        keys = batch[customer]
        return keys.filter(pc.is_in(keys, wanted.cast(keys.type))).value_counts()

    counts = Counter[str]()
    for found in stream_threads(among, table.batches([customer]), 1):
        for key, lines in zip(
            found.field(0).cast(pa.string()).to_pylist(), found.field(1).to_pylist(), strict=True
        ):
            counts[key.removesuffix(".0")] += lines
    others = sample[customer][~sample[customer].astype(str).isin(list(counts))].value_counts()
    busiest = others.quantile(0.95) if len(others) else 0
    keys = [key for key, lines in sorted(counts.items()) if key != "0" or lines > FAR_MORE * busiest]
    # A database may hold the numbers with a decimal point.
    return [*keys, *(f"{key}.0" for key in keys if key in _STAND_INS)]
