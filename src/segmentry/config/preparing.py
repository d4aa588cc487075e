"""The settings that say where a table comes from, and how it is prepared."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from segmentry.common.errors import SegmentryError
from segmentry.config.section import Section


class DatabaseSource(Section):
    url: str = Field(repr=False)
    table: str | None = None
    query: str | None = None

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if bool(self.table) == bool(self.query):
            raise ValueError("a database needs either a table or a query")
        return self


# The tags keep pydantic from reporting a mistake once for each form. Messages leave them out.
Data = Annotated[
    Annotated[str, Tag("<path>")] | Annotated[DatabaseSource, Tag("<database>")],
    Discriminator(lambda value: "<database>" if isinstance(value, dict | DatabaseSource) else "<path>"),
]


class JoinSettings(Section):
    data: Data
    key: dict[str, str] = Field(min_length=1)

    @field_validator("key", mode="before")
    @classmethod
    def _pair(cls, key: object) -> object:
        names = [key] if isinstance(key, str) else key
        return {str(name): name for name in names} if isinstance(names, list) else names

    @property
    def path(self) -> Path:
        if isinstance(self.data, DatabaseSource) or "://" in self.data:
            raise SegmentryError("prepare.join: only a run fetches a remote table. Here, name a file.")
        return Path(self.data)

    @property
    def file(self) -> str:
        return self.path.name


class TransactionSettings(Section):
    customer: str | None = None
    """The column that says whose line it is."""
    date: str | None = None
    """The column with the day of the purchase."""
    order: str | None = None
    """The column that numbers the orders. With `none`, a customer's purchases of one day are one order."""
    amount: str | None = None
    """A line's money, negative for a return: a column, or an expression such as `Quantity * UnitPrice`."""
    where: str | None = None
    """The condition for a line to count at all: `Status <> 'cancelled'`."""
    mix: str | None = None
    """A category. Each of its main levels adds a feature: its share of the customer's purchases."""
    window: str | None = None
    """How far back lines count: `90d`, `26w`, `12m` or `2y`. By default, the whole ledger."""
    every: Literal["week", "month", "quarter"] | None = None
    """Makes a drop of each complete period. The default window is then 12 months, or half the ledger."""

    @field_validator("window")
    @classmethod
    def _check_window(cls, text: str | None) -> str | None:
        found = re.fullmatch(
            r"([1-9]\d{0,3}) ?(?:(d)(?:ays?)?|(w)(?:eeks?)?|(m)(?:onths?)?|(y)(?:ears?)?)", text or ""
        )
        if text is not None and not found:
            raise ValueError(f"'{text}' is no length of time. Write one such as 90d, 26w, 12m or 2y")
        return found and "".join(filter(None, found.groups()))


def _on_or_off(value: object) -> object:
    """`true` asks for every part to be inferred."""
    return {"true": {}, "yes": {}, "false": False, "no": False}.get(str(value).lower(), value)


class PrepareSettings(Section):
    join: Annotated[list[JoinSettings], BeforeValidator(lambda v: [v] if isinstance(v, dict) else v)] = []
    """Tables whose columns are added to each row: `[{data: products.csv, key: product_id}]`."""
    transactions: Annotated[TransactionSettings | Literal[False] | None, BeforeValidator(_on_or_off)] = None
    """`true` says that rows are order lines, and `false` that they are not.

    Each part is inferred when absent.
    """
    derive: dict[str, str] = {}
    """New columns, after any roll-up: `{per_order: spend / orders}`."""
    where: str | None = None
    """The condition for a row to be segmented, after `derive`: `orders >= 2`."""

    def without_folders(self) -> Self:
        """As results record it."""
        return self.model_copy(update={"join": [j.model_copy(update={"data": j.file}) for j in self.join]})

    def stated(self) -> dict[str, Any]:
        return self.without_folders().model_dump(mode="json", exclude_defaults=True)

    def shaping(self) -> dict[str, Any]:
        """`transactions: true` or `false` only confirms what the rows are."""
        return {name: value for name, value in self.stated().items() if value not in (False, {})}
