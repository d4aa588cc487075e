"""The recipe and a centre-based model as one SELECT, of CASE and arithmetic only."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import numpy as np

from segmentry.clean.parse import Parser
from segmentry.clean.tails import compress
from segmentry.cluster.assigner import CentreAssigner, EditedAssigner, Fork
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.config.study import ValidRange
from segmentry.ingest.numbers import LARGEST
from segmentry.model.model import Model
from segmentry.scale.categories import CategoryAxes
from segmentry.scale.recipe import Recipe

NO_SQL = (
    "Only a centre-based model (kmeans, tied, lca or ward) can be written as SQL; use `segmentry score` for {}."
)
_PLUS = "\n      + "
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_GROUP = 12  # terms between brackets, so that a wide model does not nest deeply


def model_sql(
    model: Model, dialect: str = "duckdb", table: str | None = None, as_of: date | None = None
) -> str:
    """One flat expression, so that every input column passes through and the rows keep their order.

    A preparation comes before it. `table` is `customers` by default, or `orders` for a ledger.
    """
    model, table = model.dated(as_of), table or ("orders" if model.transactions else "customers")
    segment = _segment(model)
    own = "c.*"
    if clash := next((name for name in model.columns if name_key(name) == "segment"), None):
        own = ", ".join(f"c.{_name(name)}" + ' AS "segment_input"' * (name == clash) for name in model.columns)
    source = _name(table)
    if model.preparation:
        from sqlglot import exp

        from segmentry.prepare.queries import prepared_query

        # Every derived column is shown, but an attribute need not be in the table.
        preparation = model.preparation.only_for(
            [*model.recipe.features, *model.preparation.derive, model.identifier or ""]
        )
        own = "c.*" if preparation.transactions else own
        rows = prepared_query(
            preparation if clash is None or preparation.transactions else model.preparation,
            exp.table_(table, quoted=True),
            as_of,
        )
        source = f"(\n{rows.sql('duckdb', pretty=True)}\n)"
    sql = f"SELECT {own},\n  {segment} AS segment\nFROM {source} AS c\n"
    return sql if dialect == "duckdb" else _translated(sql, dialect)


def _segment(model: Model) -> str:
    """The number of the nearest centre's segment; where that was split, of the nearest part."""
    edited = model.assigner
    if not isinstance(edited, EditedAssigner):
        edited = EditedAssigner(k=edited.k, fitted=Fork(assigner=edited, leads=list(range(edited.k))))
    k, splits = edited.k, edited.splits

    def choice(fork: Fork) -> str:
        if not isinstance(fork.assigner, CentreAssigner):
            raise SegmentryError(NO_SQL.format(model.method))
        costs = _costs(model.recipe, fork.assigner)
        ends = [str(model.segments[lead].id) if lead < k else choice(splits[lead - k]) for lead in fork.leads]
        lowest = ",\n".join(f"    {cost}" for cost in costs)
        branches = "".join(f"\n  WHEN {cost}\n  THEN {end}" for cost, end in zip(costs, ends, strict=True))
        return f"CASE LEAST(\n{lowest}\n  ){branches}\n  END"

    return choice(edited.fitted)


def _costs(recipe: Recipe, assigner: CentreAssigner) -> list[str]:
    """Per centre, an expression that is lowest for the nearest one."""
    distance, centres, identity = assigner.distance, assigner.centres, np.eye(len(recipe.sources))
    # A row's coordinates are `axes @ matrix + offset`.
    matrix, offset = identity, np.zeros(len(identity))
    if projection := recipe.projection:
        matrix, offset = projection.loadings, -projection.mean @ projection.loadings
    matrix, offset = distance.prepare(matrix), distance.prepare(offset[None])[0]
    handicaps = 0 if assigner.offsets is None else assigner.offsets
    if distance.is_euclidean or distance.metric == "cosine":
        # The row's own length is the same for every centre, which leaves a linear score.
        lengths = ((centres**2).sum(axis=1) + handicaps) / 2 * distance.is_euclidean
        return [
            _linear(recipe, -matrix @ c, length - offset @ c)
            for c, length in zip(centres, lengths, strict=True)
        ]
    coordinates = [
        f"({_linear(recipe, weights, shift)})" for weights, shift in zip(matrix.T, offset, strict=True)
    ]
    return [_distance(coordinates, centre, distance) for centre in centres]


def _translated(sql: str, dialect: str) -> str:
    import sqlglot

    try:
        return sqlglot.transpile(sql, read="duckdb", write=dialect, pretty=True)[0] + "\n"
    except ValueError as error:
        raise SegmentryError(str(error)) from None


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _double(value: float) -> str:
    text = repr(float(value))
    text = text if "e" in text else f"{text}e0"
    return f"({text})" if text.startswith("-") else text


def _sum(terms: Iterable[str]) -> str:
    parts: Sequence[str] = list(terms) or ["0e0"]
    while len(parts) > _GROUP:
        parts = [f"({_PLUS.join(parts[start : start + _GROUP])})" for start in range(0, len(parts), _GROUP)]
    return _PLUS.join(parts)


def _linear(recipe: Recipe, weights: Array, constant: float) -> str:
    """A weighted sum of the axes, with a term per column."""
    sources, terms = np.array(recipe.sources), [_double(constant)]
    for name in dict.fromkeys(sources[weights != 0].tolist()):
        own = weights[sources == name]
        terms.append(_number(recipe, name, own[0]) if name in recipe.numbers else _category(recipe, name, own))
    return _sum(terms)


def _number(recipe: Recipe, name: str, weight: float) -> str:
    parser, axis = recipe.parser, recipe.numbers[name]
    value = _value(recipe, name)
    valid = parser.valid.get(name, ValidRange())
    # NULL, NaN and infinity fall in no range, and so reach the fill.
    least, most = (LARGEST * sign if at is None else at for sign, at in [(-1, valid.min), (1, valid.max)])
    low, high = recipe.repairs.apply(name, np.array([least, most]))
    fill, bottom, top = compress(recipe.repairs.apply(name, np.array([np.nan, low, high])), axis.tail)
    inside = value if axis.tail is None else f"SIGN({value}) * LN(1e0 + ABS({value}) / {_double(axis.tail)})"
    ranges = [(low, high, inside), (least, low, _double(bottom)), (high, most, _double(top))]
    cases = " ".join(
        f"WHEN {value} BETWEEN {_double(max(a, least))} AND {_double(min(b, most))} THEN {then}"
        for a, b, then in ranges
        if a < b or then is inside
    )
    return (
        f"(CASE {cases} ELSE {_double(fill)} END - {_double(axis.centre)}) * "
        f"{_double(weight * axis.weight / axis.spread)}"
    )


def _value(recipe: Recipe, name: str) -> str:
    """A number, a date or an ordered answer as the parser reads it, with NULL for a placeholder."""
    parser, value = recipe.parser, f"c.{_name(name)}"
    placeholders = parser.placeholders.get(name, [])
    if name in parser.scales:
        return f"({_lookup(parser, name, recipe.numbers[name].spellings, 'CAST(NULL AS DOUBLE)')})"
    if parser.types[name] == "date":
        value = f"CAST({value} AS DATE)"
        codes = [f"CAST('{day}' AS DATE)" for day in placeholders]
        number = f"CAST(CAST('{parser.as_of}' AS DATE) - {value} AS DOUBLE)"
    else:
        number = value = f"CAST({value} AS DOUBLE)"
        codes = [_double(code) for code in placeholders if not isinstance(code, date)]
    return f"(CASE WHEN {value} NOT IN ({', '.join(codes)}) THEN {number} END)" if codes else number


def _lookup(parser: Parser, name: str, scores: Mapping[str, float], otherwise: str) -> str:
    """The score of a cell, by its spelling."""
    column, coded = f"c.{_name(name)}", name in parser.coded
    value = f"CAST({column} AS DOUBLE)" if coded else f"LOWER(TRIM(CAST({column} AS TEXT)))"
    if name in parser.ticks:
        value = f"COALESCE({value}, {'0e0' if coded else _text('')})"
    literals: dict[float, list[str]] = {}
    for text, score in scores.items():
        if not coded:
            literals.setdefault(score, []).append(f"LOWER({_text(text)})")
        elif _NUMBER.fullmatch(text):
            literals.setdefault(score, []).append(_double(float(text)))
    cases = " ".join(
        f"WHEN {value} IN ({', '.join(texts)}) THEN {_double(score)}" for score, texts in literals.items()
    )
    return f"CASE {cases} ELSE {otherwise} END" if cases else otherwise


def _category(recipe: Recipe, name: str, weights: Array) -> str:
    category = recipe.categories[name]
    *own, _, unseen = category.codes @ weights
    scores = dict(zip(category.levels, own, strict=True))
    if category.separator:
        return _sum(
            f"CASE WHEN {_lists(name, category, option)} THEN {_double(score)} ELSE 0e0 END"
            for option, score in scores.items()
            if score
        )
    telling = {
        text: scores[key] for text, key in category.spellings.items() if scores.get(key, unseen) != unseen
    }
    return _lookup(recipe.parser, name, telling, _double(unseen))


def _lists(name: str, category: CategoryAxes, option: str) -> str:
    """Whether the cell lists the option. Separators on both sides keep "1" from matching "12"."""
    mark = category.separator
    cell = f"{_text(mark)} || REPLACE(LOWER(CAST(c.{_name(name)} AS TEXT)), ' ', '') || {_text(mark)}"
    texts = sorted({text.replace(" ", "") for text, key in category.spellings.items() if key == option})
    return " OR ".join(f"STRPOS({cell}, LOWER({_text(mark + text + mark)})) > 0" for text in texts)


def _distance(coordinates: list[str], centre: Array, distance: Distance) -> str:
    pairs = list(zip(coordinates, map(_double, centre), strict=True))
    match distance.metric:
        case "cityblock":
            return _sum(f"ABS({v} - {c})" for v, c in pairs)
        case "minkowski":
            return _sum(f"POWER(ABS({v} - {c}), {_double(distance.p)})" for v, c in pairs)
        case "chebyshev":
            return f"GREATEST({', '.join(f'ABS({v} - {c})' for v, c in pairs)}, 0e0)"
        case "hamming":
            return _sum(f"CASE WHEN ABS({v} - {c}) > 1e-9 THEN 1 ELSE 0 END" for v, c in pairs)
        case _:
            present = [f"CASE WHEN {v} <> 0 THEN 1e0 ELSE 0e0 END" for v, _ in pairs]
            shared = _sum(term for term, value in zip(present, centre, strict=True) if value)
            extra = _sum(term for term, value in zip(present, centre, strict=True) if not value)
            size = np.count_nonzero(centre)
            return f"({size} + {extra} - ({shared})) / GREATEST({size} + {extra}, 1e0)"
