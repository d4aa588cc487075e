"""What earlier steps recorded, as it may be passed around."""

from collections.abc import Iterator

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.repair_log import Entry
from segmentry.cluster.assigner import CentreAssigner, NeighbourAssigner
from segmentry.common.wording import counted, listed
from segmentry.model.model import Model
from segmentry.profile.disclosure import Gate, shows_values
from segmentry.profile.portraits import ColumnProfile, Migration, Profile

# With any other distance, the centre of a cluster is one of its rows.
AVERAGED_CENTRES = {"cityblock": "k-medians", "hamming": "k-modes", "cosine": "spherical k-means"}


def disclosed_repair_log(gate: Gate, cleaning: Cleaning, profile: Profile) -> list[Entry]:
    """A line keeps its counts. It keeps its share of an amount only where enough of its rows hold some."""
    # A share of these totals would bring back the values that the profile leaves out.
    dwarfed = {column.name for column in profile.dwarfed}

    def shares(entry: Entry) -> dict[str, float]:
        return {
            name: share if gate.is_open else round(share, 2) or min(share, 0.0001)
            for name, share in entry.shares.items()
            if shows_values(cleaning.columns[name])
            and name not in dwarfed
            and not gate.too_few([entry.rows, entry.holders.get(name, 0)]).any()
        }

    *parts, total = [entry.replace(shares=shares(entry), holders={}) for entry in cleaning.repair_log]
    # The total less one of its parts, or less all of them, must not describe the few rows that remain.
    left_out = [part for part in cleaning.repair_log[:-1] if part.action == cleaning.repair_log[0].action]

    def remainders(name: str) -> list[int]:
        held = [count for part in left_out if not gate.too_few(count := part.holders.get(name, 0))]
        return [cleaning.repair_log[-1].holders.get(name, 0) - count for count in [*held, sum(held)]]

    safe = {name: share for name, share in total.shares.items() if not gate.too_few(remainders(name)).any()}
    return [*parts, total.replace(shares=safe)]


def misspelling_advice(cleaning: Cleaning, column: ColumnProfile) -> list[str]:
    """Such as "'Lodnon' for 'London'". A level that is not shown is not quoted."""
    shown = column.category.levels if column.category else []
    advice = [
        f"'{rare}' for '{common}'" if rare in shown else f"a rare level for '{common}'"
        for rare, common in cleaning.misspellings.get(column.name, {}).items()
        if common in shown
    ]
    return list(dict.fromkeys(advice))


def disclosed_migration(gate: Gate, migration: Migration | None) -> Migration | None:
    """Small counts are withheld, and then the rest are rounded, since the segments' sizes are known."""
    if not migration:
        return None
    totals = migration.model_dump(include={"joined", "left", "stayed", "customer_changed", "model_changed"})
    lines = [*migration.counts, migration.joiners, migration.leavers, list(totals.values())]
    if not any(gate.too_few([count or 0 for count in line]).any() for line in lines):
        return migration
    *counts, joiners, leavers, sums = [[gate.rounded_count(count or 0) for count in line] for line in lines]
    return migration.replace(
        counts=counts, joiners=joiners, leavers=leavers, rounded=True, **dict(zip(totals, sums, strict=True))
    )


def rows_in_model(model: Model, gate: Gate) -> str | None:
    """A sentence, where the model's file holds single rows or what belongs to a few."""
    held = list(_held(model.without_edits(), gate))
    return f"model.json holds {listed(held)}. Share it only as you would the data." if held else None


def _held(model: Model, gate: Gate) -> Iterator[str]:
    assigner, distance = model.assigner, model.assigner.distance
    if isinstance(assigner, NeighbourAssigner):
        yield f"{counted(len(assigner.exemplars), 'row')} of the data, scaled"
    elif isinstance(assigner, CentreAssigner) and not (
        distance.is_euclidean or distance.metric in AVERAGED_CENTRES
    ):
        yield "a row of the data as the centre of each segment"
    elif small := model.ids[:-1][gate.too_few(model.reference.sizes)].tolist():
        which = f"segment{'s' * (len(small) > 1)} {listed(sorted(small))}"
        yield f"a centre of fewer than {gate.min_rows} rows for {which}"
    telling = [
        name
        for name, axes in model.recipe.categories.items()
        if not shows_values(model.columns[name])
        or gate.too_few(model.reference.features[name].counts[: len(axes.levels)]).any()
    ]
    telling += [name for name in model.recipe.numbers if model.columns[name].personal]
    if telling:
        yield f"rare or personal values of {listed(telling, most=4)}"
