"""The recipe in SQL: from a table's columns to weighted sums of its axes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import reduce
from unicodedata import normalize

import numpy as np

from segmentry.clean.tails import compress
from segmentry.common.arrays import Array
from segmentry.common.names import name_key
from segmentry.config.table import ValidRange
from segmentry.export.sql.stages import Stage, Stages, double, quoted, text, total
from segmentry.ingest.numbers import LARGEST
from segmentry.scale.recipe import Recipe

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
# What a level's key takes for a space, as SQL writes it.
_SPACES = {"_": "'_'", "\t": "CHR(9)", "\n": "CHR(10)", "\r": "CHR(13)", "\xa0": "'\xa0'"}
_BITS = {"true": "1", "false": "0"}
_SQUEEZES = 2  # each halves a run of spaces inside a cell


class Features:
    def __init__(self, recipe: Recipe, stages: Stages, renamed: Mapping[str, str]) -> None:
        self.recipe, self.parser, self.stages, self.renamed = recipe, recipe.parser, stages, renamed
        self._sources = np.array(recipe.sources)
        self._values: dict[str, list[str]] = {}

    def weighted(self, weights: Array, constant: float) -> str:
        """A weighted sum of the axes, with a term per column or option."""
        terms = [double(constant)]
        for name in dict.fromkeys(self._sources[weights != 0].tolist()):
            terms += self._terms(name, weights[self._sources == name])
        return total(terms)

    def _terms(self, name: str, weights: Array) -> list[str]:
        if name not in self._values:
            self._values[name] = [self.stages.named(Stage.VALUE, sql) for sql in self._values_of(name)]
        values = self._values[name]
        if axis := self.recipe.numbers.get(name):
            return [f"{values[0]} * {double(weights[0] * axis.weight / axis.spread)}"]
        category = self.recipe.categories[name]
        scores = category.codes @ weights
        if category.separator:
            return [
                f"{ticked} * {double(score)}" for ticked, score in zip(values, scores, strict=False) if score
            ]
        return [self.stages.picked(values[0], scores[self._distinct(name)[0]])]

    def _values_of(self, name: str) -> list[str]:
        if name in self.recipe.numbers:
            return [self._number(name)]
        category = self.recipe.categories[name]
        if category.separator:
            return [self._lists(name, option) for option in category.levels]
        firsts, places = self._distinct(name)
        by_level = dict(zip(category.levels, places.tolist(), strict=False))
        # SQLite, MariaDB and SQL Server hold a boolean as a number.
        spellings = {_BITS[key]: key for key in category.levels if key in _BITS} | category.spellings
        own = {cell: by_level[key] for cell, key in spellings.items() if by_level[key] < len(firsts)}
        cell = self._cell(name)
        return [self._lookup(name, cell, {spelled: str(at) for spelled, at in own.items()}, str(len(firsts)))]

    def _distinct(self, name: str) -> tuple[list[int], Array]:
        """A line of the codes for each different code, that of an unseen level last; and each line's place."""
        lines = [line.tobytes() for line in self.recipe.categories[name].codes]
        order = {line: at for at, line in enumerate(lines) if line != lines[-1]} | {lines[-1]: -1}
        places = {line: place for place, line in enumerate(order, 1)}
        return list(order.values()), np.array([places[line] for line in lines])

    def _number(self, name: str) -> str:
        """Repaired, compressed and centred."""
        axis, repairs, parser = self.recipe.numbers[name], self.recipe.repairs, self.parser
        value = self._cell(name)
        valid = parser.valid.get(name, ValidRange())
        least, most = (LARGEST * sign if at is None else at for sign, at in [(-1, valid.min), (1, valid.max)])
        low, high = repairs.apply(name, np.array([least, most]))
        [fill] = compress(repairs.apply(name, np.array([np.nan])), axis.tail)
        if name in parser.scales:
            steps = np.array([step if least <= step <= most else np.nan for step in axis.spellings.values()])
            scores = map(double, compress(repairs.apply(name, steps), axis.tail) - axis.centre)
            return self._lookup(
                name, value, dict(zip(axis.spellings, scores, strict=True)), double(fill - axis.centre)
            )
        # NULL, NaN and infinity fall in no range, and so reach the fill.
        readable = f"{value} BETWEEN {double(least)} AND {double(most)}"
        if codes := self._placeholders(name):
            readable += f" AND {value} NOT IN ({', '.join(map(double, codes))})"
        value = value if low == least else f"GREATEST({value}, {double(low)})"
        value = value if high == most else f"LEAST({value}, {double(high)})"
        if axis.tail is not None:
            sign, size = ("", value) if low >= 0 else (f"SIGN({value}) * ", f"ABS({value})")
            value = f"{sign}LN(1e0 + {size} / {double(axis.tail)})"
        return f"CASE WHEN {readable} THEN {value} ELSE {double(fill)} END - {double(axis.centre)}"

    def _placeholders(self, name: str) -> list[float]:
        as_of = self.parser.as_of or date.min
        codes = self.parser.placeholders.get(name, [])
        return [(as_of - code).days if isinstance(code, date) else code for code in codes]

    def _cell(self, name: str) -> str:
        parser, column = self.parser, f"c.{quoted(self.renamed.get(name, name))}"
        if parser.types[name] == "date":
            column = f"DATE_DIFF('day', CAST({column} AS DATE), CAST('{parser.as_of}' AS DATE))"
        if name in parser.coded or (parser.types[name] != "category" and name not in parser.scales):
            return self.stages.named(Stage.CELL, f"CAST({column} AS DOUBLE)")
        cell = _replaced(f"LOWER(CAST({column} AS TEXT))", [(space, "' '") for space in _SPACES.values()])
        if mark := parser.separators.get(name):  # which on both sides keeps "1" from matching "12"
            cell = f"{text(mark)} || REPLACE({cell}, ' ', '') || {text(mark)}"
        else:
            cell = "TRIM(" + _replaced(cell, [("'  '", "' '")] * _SQUEEZES) + ")"
        return self.stages.named(Stage.CELL, cell, is_text=True)

    def _lookup(self, name: str, cell: str, results: Mapping[str, str], otherwise: str) -> str:
        """The result for a cell, by its spelling."""
        coded, tests = name in self.parser.coded, dict[str, list[str]]()
        for spelled, result in results.items():
            if not coded:
                tests.setdefault(result, []).extend(_lowered(_plain(form)) for form in _forms(spelled))
            elif _NUMBER.fullmatch(spelled):
                tests.setdefault(result, []).append(double(float(spelled)))
        found = self.stages.matched(cell, tests, otherwise)
        if name in self.parser.ticks and (unticked := results.get("0" if coded else "")):
            return f"CASE WHEN {cell} IS NULL THEN {unticked} ELSE {found} END"
        return found

    def _lists(self, name: str, option: str) -> str:
        """1 if the cell lists the option, and otherwise 0."""
        category, cell = self.recipe.categories[name], self._cell(name)
        mark, spellings = category.separator, [s for s, key in category.spellings.items() if key == option]
        forms = (mark + _plain(form).replace(" ", "") + mark for s in spellings for form in _forms(s))
        found = " OR ".join(f"STRPOS({cell}, {sought}) > 0" for sought in dict.fromkeys(map(_lowered, forms)))
        return f"CAST(CASE WHEN {found or '1 = 0'} THEN 1 ELSE 0 END AS DOUBLE)"


def _replaced(sql: str, pairs: Iterable[Sequence[str]]) -> str:
    return reduce(lambda inner, pair: f"REPLACE({inner}, {pair[0]}, {pair[1]})", pairs, sql)


def _plain(spelled: str) -> str:
    """What `_cell` makes of its spaces."""
    plain = spelled.translate(dict.fromkeys(map(ord, _SPACES), " "))
    for _ in range(_SQUEEZES):
        plain = plain.replace("  ", " ")
    return plain.strip(" ")


def _forms(spelled: str) -> Iterator[str]:
    """The usual cases and forms of accents, since some databases know the case of ASCII letters alone."""
    cases = (spelled, spelled.lower(), spelled.upper(), spelled.title(), spelled.capitalize())
    forms = [spelled, *(normalize(form, case) for form in ("NFC", "NFD") for case in cases)]
    return (form for form in forms if name_key(form) == name_key(spelled))


def _lowered(plain: str) -> str:
    """As the database lowers it."""
    plain = plain.encode().lower().decode()
    return text(plain) if plain == plain.lower() else f"LOWER({text(plain)})"
