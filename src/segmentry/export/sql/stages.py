"""Values that are computed in stages, each from the stage before, and the literals in them."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from textwrap import wrap

_PLUS = "\n      + "
_GROUP = 12  # terms between brackets, so that a wide model does not nest deeply
_TABLES = 10  # the most JSON tables of a stage, since MariaDB joins at most 61 tables
_SEGMENT = "segmentry_segment"


class Stage(IntEnum):
    CELL = auto()  # a column as a number, or as plain lower-case text
    VALUE = auto()  # a repaired number, or the place of a level
    AXIS = auto()  # only where a distance is not linear in the values
    COST = auto()


class Layout(Enum):
    """How a database can name a value without adding it to the table's own columns."""

    NESTED = auto()  # a subquery per stage, whose names are excluded at the end
    LATERAL = auto()  # the stages stand beside each row
    LATERAL_VIEW = auto()  # the same in Spark, which cannot exclude names before version 4
    JSON_EACH = auto()  # by SQLite's only lateral join
    JSON_TABLE = auto()  # and by MariaDB's
    INLINE = auto()  # it cannot, so a value is written out wherever it is used


class Stages:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._named: dict[Stage, dict[str, str]] = {}
        self._texts: set[str] = set()

    def named(self, stage: Stage, sql: str, is_text: bool = False) -> str:
        """What stands for this value in the next stage."""
        if self.layout == Layout.INLINE:
            return f"({sql})"
        if is_text:
            self._texts.add(sql)
        known = self._named.setdefault(stage, {})
        return known.setdefault(sql, f"segmentry_{stage.name.lower()}{len(known) + 1}")

    def matched(self, cell: str, literals: dict[str, list[str]], otherwise: str) -> str:
        """The result among whose literals the cell is."""
        distinct = {result: list(dict.fromkeys(own)) for result, own in literals.items()}
        if self.layout == Layout.INLINE:  # so that the cell is written once
            cases = "".join(f" WHEN {one} THEN {result}" for result, own in distinct.items() for one in own)
            return f"CASE {cell}{cases} ELSE {otherwise} END" if cases else otherwise
        cases = "".join(f" WHEN {cell} IN ({', '.join(own)}) THEN {result}" for result, own in distinct.items())
        return f"CASE{cases} ELSE {otherwise} END" if cases else otherwise

    def picked(self, place: str, scores: Iterable[float]) -> str:
        """The score at a place, counted from 1."""
        if self.layout == Layout.LATERAL:  # one step for PostgreSQL's JIT to compile, and not one per level
            return f"(CAST([{', '.join(map(double, scores))}] AS DOUBLE[]))[{place}]"
        *own, last = scores
        cases = "".join(f" WHEN {at} THEN {double(score)}" for at, score in enumerate(own, 1) if score != last)
        return f"CASE {place}{cases} ELSE {double(last)} END" if cases else double(last)

    def select(self, source: str, segment: str, names: dict[int, str]) -> str:
        """Every column of the source, which goes by `c`, then `segment` and `segment_name`."""
        stages = [*(self._named[stage] for stage in sorted(self._named)), {segment: _SEGMENT}]
        own, number, rows = "c.*", _SEGMENT, f"{source} AS c"
        match self.layout:
            case Layout.NESTED:
                for stage in stages:
                    rows = f"(\n  SELECT c.*,\n{_listed(stage)}\n  FROM {rows}\n) AS c"
                added = ", ".join(name for stage in stages for name in stage.values())
                own += " EXCLUDE (\n    " + "\n    ".join(wrap(added, 100)) + "\n  )"
            case Layout.LATERAL:
                rows += f" CROSS JOIN LATERAL {_fenced(stages)} AS s"
            case Layout.LATERAL_VIEW:
                for at, stage in enumerate(stages, 1):
                    rows += f" LATERAL VIEW STACK(1, {', '.join(stage)}) s{at} AS {', '.join(stage.values())}"
            case Layout.JSON_EACH:
                number, rows = "s.value", f"{rows} CROSS JOIN JSON_EACH({_fenced(stages)}) AS s"
            case Layout.JSON_TABLE:
                tables = (table for stage in stages for table in self._json_tables(stage))
                rows += "".join(f" CROSS JOIN {table} AS s{at}" for at, table in enumerate(tables, 1))
            case Layout.INLINE:
                number, rows = "c.segment", f"(SELECT c.*, {segment} AS segment FROM {rows}) AS c"
        cases = "".join(f"\n    WHEN {at} THEN {text(name)}" for at, name in names.items())
        named = f"CASE {number}{cases}\n  END AS segment_name"
        own += f",\n  {number} AS segment" * (self.layout != Layout.INLINE)
        return f"SELECT {own},\n  {named}\nFROM {rows}\n"

    def _json_tables(self, stage: dict[str, str]) -> Iterator[str]:
        """A few values each, since every column of one searches its whole document."""
        values, size = list(stage.items()), max(_GROUP, len(stage) // _TABLES + 1)
        for start in range(0, len(values), size):
            own = values[start : start + size]
            kinds = [
                "TEXT" if sql in self._texts else "INT" if name == _SEGMENT else "DOUBLE" for sql, name in own
            ]
            columns = (f"{name} {kinds[at]} PATH '$[{at}]'" for at, (_, name) in enumerate(own))
            yield f"JSON_TABLE(JSON_ARRAY({', '.join(dict(own))}), '$' COLUMNS({', '.join(columns)}))"


def _listed(stage: dict[str, str]) -> str:
    return ",\n".join(f"    {sql} AS {name}" for sql, name in stage.items())


def _fenced(stages: list[dict[str, str]]) -> str:
    """The OFFSET keeps a planner from writing each value out again wherever it is used."""
    *before, last = stages
    source = f"FROM {_fenced(before)} AS stage" if before else ""
    return f"(SELECT {_listed(last)} {source} OFFSET 0)"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def double(value: float) -> str:
    written = repr(float(value))
    return written if "e" in written else f"{written}e0"


def total(terms: Iterable[str]) -> str:
    parts: Sequence[str] = list(terms) or ["0e0"]
    while len(parts) > _GROUP:
        parts = [f"({_PLUS.join(parts[start : start + _GROUP])})" for start in range(0, len(parts), _GROUP)]
    return _PLUS.join(parts)
