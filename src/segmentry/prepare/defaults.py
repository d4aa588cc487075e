"""The defaults that differ for customers who were rolled up from a ledger."""

from segmentry.common.names import match_column
from segmentry.config.study import Study
from segmentry.prepare.records import DESCRIBED, FEATURES, SPEND, Prepared

# A campaign needs more than "active and lapsed", and a team can run about this many.
FEWEST_SEGMENTS, MOST_SEGMENTS = 4, 8
LABELS = {"recency_days": "days since last purchase", "tenure_days": "days since first purchase"}


def with_defaults(study: Study, prepared: Prepared) -> Study:
    """The study with each of them that its settings leave open."""
    preparation, transactions = prepared.preparation, prepared.transactions
    if not (preparation and transactions and preparation.span):
        return study
    columns, sweep, profile = study.columns, study.sweep, study.profile
    numbers = [*FEATURES, *transactions.levels]
    placed = [*columns.describe, *columns.outcomes, *columns.ignore, *([columns.id] if columns.id else [])]
    features = [name for name in [*numbers, *preparation.derive] if not match_column(name, placed)]
    given = sweep.model_fields_set
    k_min = sweep.k_min if "k_min" in given else min(FEWEST_SEGMENTS, sweep.k_max)
    changes = {
        "columns": {
            "id": columns.id or transactions.customer,
            "features": features if columns.features is None else columns.features,
            # The settings may type columns of the lines, which the roll-up no longer has.
            "types": dict.fromkeys([*numbers, *DESCRIBED], "number")
            | {name: kind for name, kind in columns.types.items() if _remains(name, prepared)},
            "ignore": [name for name in columns.ignore if _remains(name, prepared)],
        },
        "clean": {"as_of": preparation.span.last}
        if prepared.reading and "date" in prepared.reading.kinds.values()
        else {},
        "sweep": {"k_min": k_min, "k_max": sweep.k_max if "k_max" in given else max(MOST_SEGMENTS, k_min)},
        "profile": {
            "labels": LABELS | profile.labels,
            "amounts": [SPEND] * (not match_column(SPEND, columns.ignore))
            if profile.amounts is None
            else profile.amounts,
        },
    }
    return study.model_copy(
        update={name: getattr(study, name).model_copy(update=new) for name, new in changes.items()}
    )


def _remains(name: str, prepared: Prepared) -> bool:
    """A name that neither table has remains too, to be reported as a slip."""
    assert prepared.preparation and prepared.reading
    return bool(
        match_column(name, prepared.reading.kinds) or not match_column(name, prepared.preparation.kinds)
    )
