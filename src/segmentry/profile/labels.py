"""What the columns and the rows are called in running text."""

from collections import Counter

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.names import require_column
from segmentry.common.vocabulary.nouns import both_forms, noun_of_key
from segmentry.config.study import Study
from segmentry.model.model import Model
from segmentry.profile.portraits import Noun
from segmentry.track.changes import Tracking


def row_noun(study: Study, cleaning: Cleaning, model: Model) -> Noun:
    """As set, or as the key is named. A ledger's rows are customers unless its key says otherwise."""
    key = model.transactions.customer if model.transactions else cleaning.identifier
    noun = study.report.noun or noun_of_key(key or "") or ("customer" if model.transactions else "row/rows")
    one, many = both_forms(noun)
    return Noun(one=one, many=many)


def column_labels(study: Study, cleaning: Cleaning, tracking: Tracking | None) -> dict[str, str]:
    known = [*cleaning.columns, *(tracking.removed_columns if tracking else [])]
    for setting in ("longitude", "latitude"):
        if name := getattr(study.profile, setting):
            numbers = [name for name, kind in cleaning.parser.types.items() if kind == "number"]
            require_column(name, numbers, f"profile.{setting}")
    uses = Counter(cleaning.reading.labels.values())
    wordings = {name: wording for name, wording in cleaning.reading.labels.items() if uses[wording] == 1}
    labels = {}
    for name, kind in cleaning.parser.types.items():
        label = wordings.get(name) or vocabulary.readable(name)
        labels[name] = f"days since {label}" if kind == "date" else label
    return labels | {
        require_column(name, known, "profile.labels"): label
        for name, label in study.profile.labels.items()
        if label
    }
