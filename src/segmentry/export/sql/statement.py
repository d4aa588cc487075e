"""The statement: its table, any preparation, and the two columns that it adds."""

from datetime import date

from segmentry.export.sql.choice import segment_sql
from segmentry.export.sql.dialects import NameCase, Target
from segmentry.export.sql.features import Features
from segmentry.export.sql.stages import Stages, quoted
from segmentry.ingest.remote.database import name_parts
from segmentry.model.model import Model
from segmentry.prepare.records import Preparation

ADDED = ("segment", "segment_name")
SOURCE = "segmentry_source"  # stands for the table, or for its preparation, until the translation


def model_sql(
    model: Model,
    dialect: str = "duckdb",
    table: str | None = None,
    as_of: date | None = None,
    case: NameCase | None = None,
) -> str:
    """Every column of the table, then `segment` and `segment_name`. A preparation comes first.

    `table` is `customers` by default, or `orders` for a ledger; `crm.customers` is a schema and a table.
    `case` is how the database holds plain names; by default, as is usual for the dialect.
    """
    model, target = model.dated(as_of), Target.named(dialect, case)
    parts = name_parts(table or ("orders" if model.transactions else "customers"))
    path = [name if was_quoted else target.cased(name) for name, was_quoted in parts]
    is_plain = target.name == "duckdb" and target.case == "exact" and not model.preparation
    preparation, columns = _needed(model)
    source = ".".join(map(quoted, path)) if is_plain else SOURCE
    renamed = {name: f"{name.lower()}_input" for name in columns if name.lower() in ADDED}
    if renamed:
        listed = (f"c.{quoted(n)}" + f" AS {quoted(renamed.get(n, n))}" * (n in renamed) for n in columns)
        source = f"(SELECT {', '.join(listed)} FROM {source} AS c)"
    stages = Stages(target.layout)
    segment = segment_sql(model, Features(model.recipe, stages, renamed))
    sql = stages.select(source, segment, {segment.id: segment.name for segment in model.segments})
    if is_plain:  # as for most versions' model.sql, which then need not wait for SQLGlot
        return sql
    from segmentry.export.sql.translation import source_at, translated

    return target.caveat + translated(sql, target, SOURCE, source_at(path, preparation, as_of, target))


def _needed(model: Model) -> tuple[Preparation | None, list[str]]:
    """The preparation to write, and the columns that its rows are known to have."""
    if not (whole := model.preparation):
        return None, list(model.columns)
    # Every derived column is shown, but an attribute need not be in the table.
    needed = whole.only_for([*model.recipe.features, *whole.derive, model.identifier or ""])
    if needed.transactions:
        return needed, [*needed.transactions.made, *needed.derive]
    names_all = any(name.lower() in ADDED for name in model.columns)
    return whole if names_all else needed, list(model.columns)
