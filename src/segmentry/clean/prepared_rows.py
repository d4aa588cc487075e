"""The table that the prepare step made, as the later steps read it."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parts import Parts, read_part
from segmentry.common.spool import Spool
from segmentry.ingest.reading import Reading
from segmentry.prepare import records
from segmentry.prepare.records import Preparation, Prepared

_MEANINGS = {
    records.RECENCY: "Days from the last purchase to the ledger's last date.",
    records.ORDERS: "The number of orders with a purchase.",
    records.SPEND: "Purchases, less returns.",
    records.TENURE: "Days from the first purchase to the ledger's last date.",
    records.AVERAGE_ORDER: "Spend per order.",
    records.RETURNED_SHARE: "Returns, as a share of purchases.",
}


@dataclass(frozen=True)
class PreparedRows:
    spool: Spool
    reading: Reading

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        return read_part(self.spool, self.reading, self.reading, columns)


def table_of(
    rows: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
) -> Parts | PreparedRows:
    """The rows that are segmented."""
    return PreparedRows(customers, prepared.reading) if prepared.reading else Parts(rows, reading)


def explained(cleaning: Cleaning, preparation: Preparation) -> Cleaning:
    """With what each prepared column is, in place of the reason for its role."""
    meanings = {name: f"Derived as {expression.text}." for name, expression in preparation.derive.items()}
    if lines := preparation.transactions:
        meanings |= _MEANINGS | {lines.customer: "The customer."}
        meanings |= dict.fromkeys(lines.levels, f"The share of purchases with this {lines.mix}.")
        meanings |= {
            name: "It is the same on all of a customer's lines."
            for name in lines.attributes
            if name in cleaning.columns and "columns.features" in cleaning.columns[name].why
            if not cleaning.columns[name].levels_hidden
        }
    columns = {
        name: column.replace(why=meanings[name]) if name in meanings and column.role != "ignored" else column
        for name, column in cleaning.columns.items()
    }
    return cleaning.replace(columns=columns)
