"""Signs that a drop is a bad export, and not news."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.names import match_column
from segmentry.common.records import Record
from segmentry.common.threads import stream_threads
from segmentry.common.wording import counted, percent
from segmentry.ingest.reading import Reading
from segmentry.ingest.units import same_unit
from segmentry.model.model import Model
from segmentry.model.units import factor_in_words, unit_factor

LARGEST_FALL = 1 / 3
# Fewer respelled identifiers than this are slips by hand, and not the work of a spreadsheet.
FEWEST_RESPELLED, RESPELLED_SHARE = 5, 0.01
SHAPED = 2_000  # identifiers that are enough to show the usual form

Identifiers = Callable[[], Iterable[pd.Series]]  # as text, a batch at a time


class Screening(Record):
    objections: list[str]  # the evidence, in sentences that quote no identifier


def fallen_rows(before: int, now: int, baseline: str) -> Iterator[str]:
    if now < (1 - LARGEST_FALL) * before:
        yield (
            f"It has {counted(now, 'row')}, {percent(1 - now / before)} fewer than the {before:,} of "
            f"{baseline}."
        )


def changed_signs(before: Mapping[str, str], reading: Reading, model: Model, baseline: str) -> Iterator[str]:
    """The currencies and units that are written beside the features' numbers."""
    for name in model.recipe.numbers:
        old, new = before.get(name), reading.notations.get(match_column(name, reading.notations) or "")
        if old and new and new.unit and not same_unit(old, new.unit):
            yield f"The unit of '{name}' has changed: it is in {new.unit}, and was in {old} in {baseline}."


def changed_units(
    model: Model, values: pd.DataFrame, accepted: Mapping[str, float], baseline: str
) -> Iterator[str]:
    """`accepted` has the factors by which the baseline itself differs from the model, which was kept for it."""
    for name in model.recipe.numbers:
        factor = unit_factor(model.reference.features[name], values[name] / accepted.get(name, 1))
        if factor and model.recipe.parser.types[name] == "number":
            yield (
                f"The unit of '{name}' seems to have changed: its values are {factor_in_words(factor)} "
                f"than in {baseline}."
            )


def changed_identifiers(
    sample: pd.Series, now: Identifiers, before: Identifiers, baseline: str
) -> Iterator[str]:
    """`sample` is a fair part of `now`. Memory grows with it, and not with the drops."""
    sample = sample.dropna().drop_duplicates()
    known, shapes = pd.Series(False, sample.index), pd.Series(dtype=str)
    for batch in before():
        known |= _among(sample, batch)
        shapes = pd.concat([shapes, _shapes(batch.dropna()[:: len(batch) // SHAPED + 1])])
    fewest, new = max(FEWEST_RESPELLED, RESPELLED_SHARE * len(sample)), sample[~known]
    respelled = gone = new[:0]
    if len(new) >= fewest:
        loose = _loosely(new)
        twins = stream_threads(lambda batch: batch[_among(_loosely(batch), loose)], before(), 2)
        gone = pd.concat(twins, ignore_index=True)
        gone = gone[~_among(gone, sample)]
        for batch in now() if len(gone) else ():
            gone = gone[~_among(gone, batch)]
        respelled = new[_among(loose, _loosely(gone))]
    if len(respelled) >= fewest:
        was = gone[_loosely(gone) == _loosely(respelled[:1]).iloc[0]].iloc[0]
        yield (
            f"The identifiers have changed their form: {percent(len(respelled) / len(sample))} of them are "
            f"those of {baseline} written another way, such as {_masked(was)} as {_masked(respelled.iloc[0])}, "
            "where # is a digit."
        )
    elif len(shapes) and known.mean() < 0.5 and (novel := ~_among(_shapes(sample), shapes)).mean() > 0.5:
        yield (
            f"The identifiers have changed their form: most now look like {_masked(sample[novel].iloc[0])}, "
            f"as none did in {baseline}, and only {percent(known.mean())} of them were there."
        )


def _among(texts: pd.Series, others: pd.Series) -> pd.Series:
    """As `isin`, which makes a Python object of each of the others."""
    found = pc.is_in(*(pa.array(cells, pa.large_string(), from_pandas=True) for cells in (texts, others)))
    return pd.Series(found.to_numpy(zero_copy_only=False), texts.index)


def _loosely(identifiers: pd.Series) -> pd.Series:
    """Without what a spreadsheet is apt to change: case, a trailing .0, leading zeros and punctuation."""
    bare = identifiers.str.lower().str.replace(r"\.0+$", "", regex=True)
    return bare.str.replace(r"(^|\D)0+(\d)", r"\1\2", regex=True).str.replace(r"[-_.,/ ']", "", regex=True)


def _shapes(identifiers: pd.Series) -> pd.Series:
    """Runs of letters, runs of digits, and the marks between them. A mixed run, as in a hash, is one run."""
    runs = identifiers.str.replace(r"[0-9A-Za-z]*[A-Za-z][0-9A-Za-z]*", "A", regex=True)
    return runs.str.replace(r"[0-9]+", "9", regex=True)


def _masked(identifier: str) -> str:
    """Its form alone, since the front page shows it: C0017 is A00##."""
    masked = ""
    for letter in identifier[:40]:
        leading_zero = letter == "0" and not masked.endswith("#")
        case = "A" if letter.isupper() else "a"
        masked += "#" if letter.isdigit() and not leading_zero else case if letter.isalpha() else letter
    return masked
