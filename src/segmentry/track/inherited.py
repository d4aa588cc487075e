"""An earlier model, made ready for this drop."""

from datetime import date

import numpy as np

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parse import Parser
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model


def in_force(lineage: Lineage, cleaning: Cleaning) -> Model:
    model = without_private_names(lineage.in_force.dated(cleaning.parser.as_of), cleaning)
    if not lineage.pinned:
        return _with_new_placeholders(model, cleaning.parser)
    if unused := [name for name in model.recipe.features if name not in cleaning.parser.types]:
        raise SegmentryError(
            f"The pinned model needs '{unused[0]}', which this drop or its settings leave out."
        )
    return model


def personal_features(old: Model, cleaning: Cleaning) -> list[str]:
    left_out = [
        name for name, column in cleaning.columns.items() if column.personal and column.role != "feature"
    ]
    return [name for name in old.recipe.features if match_column(name, left_out)]


def without_private_names(model: Model, cleaning: Cleaning) -> Model:
    """An earlier release may have named a segment after a value that is no longer shown."""
    private = [name for name, column in cleaning.columns.items() if column.personal or column.levels_hidden]
    segments = [
        segment.replace(name=segment.persona or "", named_for=[])
        if any(match_column(part.column, private) for part in segment.named_for)
        else segment
        for segment in model.segments
    ]
    return model.replace(segments=segments)


def _with_new_placeholders(model: Model, drop: Parser) -> Model:
    """A code that first appears in this drop is a blank for the model too, if beyond its bounds."""
    recipe = model.recipe
    parser, placeholders = recipe.parser, dict(recipe.parser.placeholders)
    for name in (name for name in drop.placeholders if name in recipe.numbers and name not in parser.scales):
        codes, today = drop.placeholders[name], parser.as_of or date.min
        values = np.array([(today - code).days if isinstance(code, date) else code for code in codes])
        known = [code in placeholders.get(name, []) for code in codes]
        if (
            parser.types[name] == drop.types[name]
            and (recipe.repairs.numbers[name].outside(values) | known).all()
        ):
            placeholders[name] = codes
    return model.replace(recipe=recipe.replace(parser=parser.replace(placeholders=placeholders)))
