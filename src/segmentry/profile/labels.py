"""What the columns and the rows are called in running text."""

import re
from collections import Counter

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.names import require_column
from segmentry.common.vocabulary.foreign import foreign_headers
from segmentry.common.vocabulary.grammar import spelled_out
from segmentry.common.vocabulary.nouns import both_forms, noun_of_key
from segmentry.config.study import Study
from segmentry.model.model import Model
from segmentry.profile.portraits import Noun
from segmentry.profile.questions import DAYS_SINCE, without_lead_in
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
    types = cleaning.parser.types
    labels = {name: _label(name, wordings.get(name), kind == "date") for name, kind in types.items()}
    for name in foreign_headers(types) - wordings.keys():  # German nouns keep their capitals
        labels[name] = DAYS_SINCE * (types[name] == "date") + vocabulary.readable(name, keep_capitals=True)
    uses = Counter(labels.values())  # `amt` and `amount` must stay apart
    labels |= {name: DAYS_SINCE * (types[name] == "date") + name for name in types if uses[labels[name]] > 1}
    return labels | {
        require_column(name, known, "profile.labels"): label
        for name, label in study.profile.labels.items()
        if label.strip()
    }


def _label(name: str, wording: str | None, is_date: bool) -> str:
    label = without_lead_in(wording or vocabulary.readable(name))
    if not (wording or "?" in name):
        label = spelled_out(label)
    if not is_date:
        return label
    event = re.sub(r"^date (of )?| (date|at|on|timestamp)$", "", label)
    # A lone word, such as "join", is seldom an event.
    return f"{DAYS_SINCE}{event}{' date' * (event != label and ' ' not in event and not event.endswith('ed'))}"
