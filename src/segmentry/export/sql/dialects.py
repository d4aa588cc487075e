"""What differs between databases beyond what SQLGlot translates."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.export.sql.stages import Layout

NameCase = Literal["exact", "upper", "lower"]

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")  # which a table's maker need not have quoted
_SYNONYMS = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql"}
_BYTEWISE = "CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin"


@dataclass(frozen=True)
class Target:
    name: str
    layout: Layout = Layout.INLINE
    case: NameCase = "exact"
    exact_text: str = ""  # `x` as text, where the usual collation or type cannot tell "é" from "e"
    tested: bool = False

    @classmethod
    def named(cls, dialect: str, case: NameCase | None = None) -> "Target":
        name = _SYNONYMS.get(dialect.lower(), dialect.lower())
        if not (target := _TARGETS.get(name)):
            from sqlglot.dialects import DIALECT_MODULE_NAMES

            if name not in DIALECT_MODULE_NAMES:
                hint = nearest_hint(name, sorted({*_TARGETS, *DIALECT_MODULE_NAMES}))
                raise SegmentryError(f"There is no dialect '{dialect}'. {hint}")
            target = cls(name)
        return replace(target, case=case or target.case)

    @property
    def dialect(self) -> str:
        """SQLGlot's name for it."""
        return "mysql" if self.name == "mariadb" else self.name

    @property
    def caveat(self) -> str:
        """The statement's first lines."""
        untested = (
            f"-- Not run: Segmentry's tests do not cover {self.name}. Compare a sample with segmentry score.\n"
        )
        cased = (
            f"-- Plain names are in {self.case} case. For a table made with quoted names, pass --case exact.\n"
        )
        return untested * (not self.tested) + cased * (self.case != "exact")

    def cased(self, name: str) -> str:
        """As the database holds a name that was not quoted when its table was made."""
        if self.case == "exact" or not _PLAIN_NAME.fullmatch(name):
            return name
        return name.upper() if self.case == "upper" else name.lower()


_TARGETS = {
    target.name: target
    for target in [
        Target("duckdb", Layout.NESTED, tested=True),
        Target("postgres", Layout.LATERAL, tested=True),
        Target("sqlite", Layout.JSON_EACH, tested=True),
        Target("mariadb", Layout.JSON_TABLE, exact_text=_BYTEWISE, tested=True),
        Target("spark", Layout.LATERAL_VIEW, tested=True),  # once, and not in the tests
        Target("mysql", Layout.JSON_TABLE, exact_text=_BYTEWISE),
        Target("databricks", Layout.NESTED),
        Target("bigquery", Layout.NESTED),
        Target("snowflake", Layout.NESTED, "upper"),
        Target("oracle", case="upper", exact_text="CAST(x AS VARCHAR2(4000))"),
        Target("tsql", exact_text="CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2"),
    ]
}
