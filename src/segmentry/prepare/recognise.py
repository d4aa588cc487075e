"""Whether a table's rows are order lines. An ordinary table is cleared by its names, or by one column."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.common import vocabulary as names
from segmentry.common.errors import SegmentryError
from segmentry.common.vocabulary import is_key_name, named
from segmentry.prepare import ledger_columns as columns
from segmentry.prepare.sampling import SAMPLE_CELLS, SAMPLE_ROWS, Table

# The share of the rows that are a customer's further purchases, from which they are taken for lines:
WITH_ORDERS = 0.02  # where they have order numbers, dates and money, since some shops rarely see a buyer twice
MORE_THAN_SLIPS = 0.1  # where the date is named for a sale; without that, the user is asked
MANY = 0.25
FEWEST_CUSTOMERS = 10  # a column with fewer values is a category, unless it is named as a key
FEW_MEASURES = 3  # a ledger has about a quantity, a price and a total, where a table of customers has more
FULL_PANEL, WEEK = 0.9, 7


class Suspect(NamedTuple):
    """Rows that cannot be one per customer."""

    customer: str | None
    sample: pd.DataFrame
    doubt: str = ""  # why they cannot be rolled up unasked
    snapshots: bool = False


def suspect_lines(table: Table) -> Suspect | None:
    kinds = table.kinds
    dates, orders, money = columns.sale_dates(kinds), columns.order_columns(kinds), columns.money_columns(kinds)
    if not table.rows or not (dates or orders or money):
        return None
    ranks = columns.customer_columns(kinds)
    if ranks and dates and (orders or money) and len(kinds) * SAMPLE_ROWS <= SAMPLE_CELLS:
        table.sample(next(iter(ranks)), list(kinds))  # likely lines, so one pass serves all that follows
    keys = {name: table.sample(name, [name])[name] for name in ranks}
    repeats = {
        name: 1 - cells.nunique() / len(cells) for name, cells in keys.items() if _identifies(name, cells)
    }
    unique = [name for name, share in repeats.items() if share < WITH_ORDERS]
    repeated = [name for name in repeats if name not in unique]
    # A row that has a customer's key of its own is that customer, whatever account or address they share.
    if unique and not (orders and repeated and ranks[repeated[0]] >= ranks[unique[0]]):
        return None
    if not repeated:
        return _without_named_customer(table, dates, orders) if dates else None
    rivals = [name for name in repeated if ranks[name] == ranks[repeated[0]]]
    customer = max(rivals, key=lambda name: (len(keys[name]), keys[name].nunique()))
    found = _judged(table, customer)
    unlike = [name for name in rivals if keys[name].nunique() < columns.NEARLY_ALL * keys[customer].nunique()]
    if found and unlike and not found.doubt:
        return found._replace(doubt=f"either '{customer}' or '{unlike[0]}' could be the customer")
    return found


def _identifies(name: str, cells: pd.Series) -> bool:
    """Unlike a yes/no column called `member` or `email`."""
    whole = cells.dtype.kind != "f" or bool((cells % 1 == 0).all())
    return whole and cells.nunique() >= (2 if named(name, names.PERSON_KEY) else FEWEST_CUSTOMERS)


def _judged(table: Table, customer: str) -> Suspect | None:
    kinds = table.kinds
    sample = table.sample(customer, list(kinds))
    date, order = columns.find_date(sample, kinds, customer), columns.find_order(sample, kinds, customer)
    rows, customers = sample.drop_duplicates(), sample[customer].nunique()
    if len(rows) - customers < columns.FEWEST_CASES:
        return None
    again, money = 1 - customers / len(rows), columns.money_columns(kinds)
    if date and order and money and again >= WITH_ORDERS:
        return Suspect(customer, sample)
    # People of different ages or names who share a key are an account's members, and not one person's lines.
    traits = [name for name in kinds if named(name, names.AGE, names.BIRTH, names.PROTECTED, names.PERSON_NAME)]
    if (
        not order
        and _has_own_key(rows)
        and any(columns.constant_share(rows, name, customer) < 0.5 for name in traits)
    ):
        return None
    visits = (
        rows[[customer]].assign(day=rows[date].dt.normalize()).dropna().drop_duplicates() if date else rows[:0]
    )
    returns = 1 - customers / max(len(visits), 1)
    if date and returns >= MORE_THAN_SLIPS:
        if not order and len(visits) >= columns.NEARLY_ALL * len(rows) and _is_panel(visits, customer):
            return Suspect(
                customer, sample, "they could as well be snapshots of the customers, one per date", True
            )
        if returns >= MANY or named(date, names.SALE):
            return Suspect(customer, sample)
        if len(columns.measures(kinds)) <= FEW_MEASURES:
            return Suspect(customer, sample, "few customers return, so the repeats could be slips")
    if again >= MANY and (money or order):
        return Suspect(customer, sample, "no column dates a customer's purchases", not order)
    return None


def _has_own_key(rows: pd.DataFrame) -> bool:
    return any(named(name, names.PERSON_KEY, names.PERSON_NAME) and rows[name].is_unique for name in rows)


def _is_panel(visits: pd.DataFrame, customer: str) -> bool:
    """Whether the dates are a week or more apart, or customers have a row on each of them."""
    places, days = pd.factorize(visits["day"], sort=True)
    if np.diff(days.to_numpy("datetime64[D]")).min().astype(int) >= WEEK:
        return True
    spans = pd.Series(places).groupby(visits[customer].to_numpy()).agg(["min", "max"])
    return bool(len(visits) >= FULL_PANEL * (spans["max"] - spans["min"] + 1).sum())


def _without_named_customer(table: Table, dates: list[str], orders: list[str]) -> Suspect | None:
    """A key that repeats over many dates is a customer's for all that the names tell."""
    kinds = table.kinds
    if any(named(name, names.PERSON_KEY) and len(names.words(name)) > 1 for name in kinds) and not orders:
        return None
    head = next(table.batches(list(kinds))).slice(0, 5_000).to_pandas(use_threads=False)
    foreign = not any(named(name, names.DATE) for name in dates)
    narrow = len(columns.measures(kinds)) <= FEW_MEASURES + 1
    about_people = any(named(name, names.AGE, names.BIRTH, names.PROTECTED) for name in kinds)
    if not orders and (about_people or not narrow or not (foreign or columns.money_columns(kinds))):
        return None
    known = (names.PLACE, names.PRODUCT, names.KIND, names.POSTCODE, names.REFERRER, names.LINE, names.AGE)
    for name in (name for name, kind in kinds.items() if kind != "date" and name not in orders):
        cells = head[name].dropna()
        if (
            named(name, *known)
            or named(" ".join(names.words(name)[:-1]), *known)
            or cells.nunique() < 2 * FEWEST_CUSTOMERS
        ):
            continue
        if kinds[name] == "text":
            coded = cells.str.fullmatch(r"[\w@.-]*\d[\w@.-]*").mean() >= columns.NEARLY_ALL
        else:  # among names that say nothing, a ledger's key leads, and its date follows
            leads = name == next(iter(kinds)) or list(kinds).index(name) + 1 == list(kinds).index(dates[0])
            coded = (
                foreign
                and leads
                and narrow
                and not named(name, names.MONEY, names.COUNT)
                and (cells % 1 == 0).all()
            )
        found = _judged(table, name) if coded or is_key_name(name) else None
        if found and found.sample[name].nunique() <= (1 - MANY) * len(found.sample):
            return found._replace(doubt=f"no column is named like the customer, though '{name}' repeats")
    for order in orders:
        if (
            head[order].nunique() >= FEWEST_CUSTOMERS
            and columns.constant_share(head, dates[0], order) >= columns.NEARLY_ALL
            and head.drop_duplicates()[order].dropna().duplicated().mean() >= MANY
        ):
            return Suspect(None, head, "no column is named like the customer")
    return None


def to_paste(parts: Mapping[str, str | None]) -> str:
    """On one line, as a message must be. JSON's strings are YAML's."""
    pairs = (f"{part}: {json.dumps(value or 'COLUMN', ensure_ascii=False)}" for part, value in parts.items())
    return f"prepare: {{transactions: {{{', '.join(pairs)}}}}}"


def unclear(doubt: str, parts: Mapping[str, str | None], snapshots: bool = False) -> SegmentryError:
    split = "If they are snapshots, put each in a file of its own, in one folder. " * snapshots
    return SegmentryError(
        f"The rows look like order lines, but {doubt}. {split}To segment the rows as they are, set "
        f"prepare.transactions to false. To segment their customers, check these settings and paste them into "
        f"the study: {to_paste(parts)}"
    )
