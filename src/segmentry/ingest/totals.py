"""Rows of totals, subtotals and averages. A row is one only when both its label and its figures say so."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from segmentry.common.arrays import Array
from segmentry.common.vocabulary import TOTAL, is_term, named, plain
from segmentry.common.vocabulary.languages import terms
from segmentry.common.wording import listed
from segmentry.ingest.cells import Cells
from segmentry.ingest.source import Columns
from segmentry.ingest.text_bytes import matches, width_if_alike
from segmentry.ingest.units import PROBE

# What a row's label says: nothing; nothing where others have a label; "North total"; "Total".
ORDINARY, EMPTY, PHRASE, WORD = range(4)
EDGE_ROWS = 4  # totals of the whole table stand this near its top or its end
CLEAR_ADDENDS = 5  # a sum of so many figures does not come out right by chance
MOST_FIGURES = 2_000_000  # bounds the memory where a great many rows lack a label
ROUNDING = 1e-4  # a total of rounded figures may be off by this share
REPEATING = 0.95  # labels with a lower share of distinct ones are searched once each
_RUSSIAN = "итого|всего"  # which the vocabulary has no file for


class _Tally(NamedTuple):
    """Of some rows, per column of numbers."""

    sums: Array
    counts: Array
    addends: Array  # the figures other than 0


class Totals:
    """Keeps the figures of rows with a telling label, and running sums up to each, as the batches go by."""

    def __init__(self) -> None:
        self.rows = 0
        self.places: list[int] = []
        self.says: list[int] = []
        self.labels: list[str] = []
        self.figures: list[Array] = []
        self.before: list[Array] = []  # per kept row, a _Tally of all the rows above it
        self.whole: Array | float = 0.0

    def add(self, cells: list[Cells], numbers: Columns) -> None:
        count = len(cells[0].column)
        if not count:
            return
        says, labels = _labels(cells)
        chosen = says > ORDINARY
        if (len(self.places) + chosen.sum()) * max(len(numbers), 1) > MOST_FIGURES / 10:
            chosen[:-EDGE_ROWS] &= says[:-EDGE_ROWS] == WORD
        if (len(self.places) + chosen.sum()) * max(len(numbers), 1) > MOST_FIGURES:
            chosen[:-EDGE_ROWS] = False
        chosen[-1] = True
        places = np.flatnonzero(chosen)
        figures, before = np.zeros((len(places), len(numbers))), np.zeros((len(places), 3, len(numbers)))
        whole = np.zeros((3, len(numbers)))
        starts = np.union1d([0], places)
        for at, column in enumerate(numbers):
            values = column.to_numpy(False)
            figures[:, at] = values[places]
            for part, amounts in enumerate(_tally(values)):
                running = np.append(0, _block_sums(amounts, starts).cumsum())
                before[:, part, at], whole[part, at] = running[np.searchsorted(starts, places)], running[-1]
        self.places += list(self.rows + places)
        self.says += list(says[places])
        self.labels += [labels.get(place, "") for place in places.tolist()]
        self.figures.append(figures)
        self.before.append(before + self.whole)
        self.whole = self.whole + whole
        self.rows += count

    def settle(self) -> tuple[list[int], list[str]]:
        """The rows to drop, and warnings about those that only their label or only their figures mark."""
        if not self.places:
            return [], []
        places, says = np.array(self.places), np.array(self.says)
        figures, before = np.concatenate(self.figures), np.concatenate(self.before)
        own = np.stack(_tally(figures), axis=1).astype(float)
        repeats = Counter(self.labels)
        # "Average" can be a level of a category, too.
        single = np.array([repeats[label] == 1 for label in self.labels])
        edge = (places < EDGE_ROWS) | (places >= self.rows - EDGE_ROWS)
        dropped = np.zeros(len(places), bool)
        while True:
            found = _subtotals(says, figures, before, own, dropped, self.whole)
            rest = self.whole - own[dropped | found].sum(axis=0)
            summaries = edge & ~dropped & ~found & (says == WORD) & single
            for at in np.flatnonzero(edge & ~dropped & ~found & (says > ORDINARY)):
                others = summaries | (np.arange(len(places)) == at)
                bodies = np.stack([rest - own[at], rest - own[others].sum(axis=0)])
                found[at] = _adds_up(figures[[at, at]], bodies, says[at] > EMPTY and single[at], True).any()
            if not found.any():
                break
            dropped |= found
        warnings = []
        if len(doubtful := places[~dropped & (says == WORD) & single] + 1):
            warnings.append(
                f"Row {listed(f'{row:,}' for row in doubtful)} is labelled as a total, but its figures do not "
                "add up, so it was kept. If it is a total, delete it from the file."
            )
        sums, _, addends = self.whole - own[dropped].sum(axis=0) - own[-1]
        telling = (addends >= CLEAR_ADDENDS) & (np.nan_to_num(figures[-1]) != 0)
        if not dropped[-1] and (telling & _close(figures[-1], sums)).sum() >= max(2, telling.sum() / 2):
            warnings.append(
                "The last row holds the sums of the others, but is not labelled as a total, so it was kept. "
                "If it is a total, delete it from the file."
            )
        return places[dropped].tolist(), warnings


def _block_sums(amounts: Array, starts: Array) -> Array:
    if len(starts) > EDGE_ROWS or amounts.dtype != bool:
        return np.add.reduceat(amounts, starts, dtype=float)
    return np.array([np.count_nonzero(block) for block in np.split(amounts, starts[1:])])  # many times as fast


def _tally(values: Array) -> _Tally:
    present = values == values
    sums = values if present.all() else np.where(present, values, 0)
    return _Tally(sums, present, sums != 0)


def _subtotals(
    says: Array, figures: Array, before: Array, own: Array, dropped: Array, whole: Array | float
) -> Array:
    """The rows that sum the block above or below them, where most rows with such a label do."""
    gone = own * dropped[:, None, None]
    before, whole = before - (gone.cumsum(axis=0) - gone), whole - gone.sum(axis=0)
    found = np.zeros(len(says), bool)
    for group in (says == EMPTY, says > EMPTY, says == WORD, says == PHRASE):
        at = np.flatnonzero(group & ~dropped)
        if not len(at):
            continue
        after, worded = before[at] + own[at], says[at[0]] > EMPTY
        above = before[at] - np.concatenate([np.zeros_like(after[:1]), after[:-1]])
        below = np.concatenate([before[at][1:], [whole]]) - after
        for blocks in (above, below):
            sizes = blocks[:, 1].max(axis=1, initial=0)
            right = _adds_up(figures[at], blocks, worded, False)
            # A block of one row, or an average, agrees too easily to count as evidence on its own.
            clear = _adds_up(figures[at], blocks, False, False) & (sizes > 1)
            enough = clear.sum() >= (1 if worded else 2) or (right & (sizes >= CLEAR_ADDENDS)).sum() > 1
            if enough and right.sum() >= (sizes > 0).sum() / 2:
                found[at[right]] = True
                return found
    return found


def _adds_up(figures: Array, blocks: Array, worded: bool, whole_table: bool) -> Array:
    """Per row, whether its figures are the sums of its block; or, under a word, their means or counts."""
    sums, counts, addends = blocks[:, 0], blocks[:, 1], blocks[:, 2]
    telling = (figures == figures) & ((figures != 0) | (addends > 0))
    summed = telling & _close(figures, sums) & (addends > (1 if whole_table else 0))
    right = summed
    if worded:
        means = sums / np.maximum(counts, 1)
        step = np.select([figures == np.round(figures, digits) for digits in range(3)], [1, 0.1, 0.01], 0.001)
        averaged = (np.abs(figures - means) <= step / 2 + 1e-9) & (counts > 1)
        right = summed | (telling & (averaged | ((figures == counts) & whole_table)))
    # The other figures may be rates or medians, which are not checked.
    sure = (summed & (addends >= CLEAR_ADDENDS)).any(axis=1) & whole_table
    agreed: Array = right.sum(axis=1) > telling.sum(axis=1) / 2
    agreed |= sure | ((summed & (addends > 1)).sum(axis=1) >= np.maximum(telling.sum(axis=1) / 2, 1))
    return agreed


def _close(figures: Array, sums: Array) -> Array:
    """To the rounding of the figures that were added."""
    whole = (figures == np.rint(figures)) & (np.abs(sums) >= 1_000)
    close: Array = np.abs(figures - sums) <= ROUNDING * np.abs(sums) + np.where(
        whole, 2, 0.021 * (np.abs(sums) > 2)
    )
    return close


def _labels(batch: list[Cells]) -> tuple[Array, dict[int, str]]:
    """What each row's label says, and the wording of those that say "total"."""
    cells, is_text = [one.column for one in batch], [one.plain is None for one in batch]
    says, wording = np.zeros(len(cells[0]), np.int8), {}
    used = [place for place, column in enumerate(cells) if column.null_count < len(column)]
    full = [place for place in used if cells[place].null_count < len(cells[place]) / 2]
    for place in {*full[:1], *[place for place in full if is_text[place]][:1]}:
        if cells[place].null_count:
            says[cells[place].is_null().to_numpy(False)] = EMPTY
    texts = [place for place in used if is_text[place]]
    for place in sorted({*texts[:1], *(place for place in used[:3] if is_text[place])}):
        rows = _sieved(batch[place])
        found = cells[place].take(rows).dictionary_encode()
        meanings = [_meaning(label) for label in found.dictionary.to_pylist()]
        for row, label in zip(rows.tolist(), found.indices.to_numpy().tolist(), strict=True):
            if meanings[label][0] > says[row]:
                says[row], wording[row] = meanings[label]
    return says, wording


def _sieved(cells: Cells) -> Array:
    """The rows that may hold a word for a total."""
    column, pattern = cells.column, _total_pattern()
    if cells.times is not None or cells.unmarked or cells.with_points:
        return np.zeros(0, int)
    if width_if_alike(column) and not _may_be_total(re.sub(r"\d", "0", column.drop_null()[0].as_py())):
        return np.zeros(0, int)
    if len(column[:PROBE].unique()) > REPEATING * PROBE:
        return np.flatnonzero(matches(column, pattern))
    found = matches(cells.distinct, pattern)
    return np.flatnonzero(cells.spread(found).fill_null(False).to_numpy(False) if found.any() else [])


@lru_cache(16)  # since compiling the pattern takes longer than a batch of keys does
def _may_be_total(label: str) -> bool:
    return bool(matches(pa.array([label]), _total_pattern()).any())


@lru_cache(PROBE)  # since a product's name comes again in every batch
def _meaning(label: str) -> tuple[int, str]:
    """What it says, and its plain wording."""
    bare = re.sub(r"\(.*\)", "", label).strip(" :")
    if is_term(bare, TOTAL) or re.fullmatch(_RUSSIAN, bare.lower()):
        return WORD, plain(label)
    return PHRASE if named(label, TOTAL) or re.search(_RUSSIAN, label.lower()) else ORDINARY, plain(label)


@cache
def _total_pattern() -> str:
    """A quick sieve for labels that may hold a word for a total, with or without accents."""
    spellings = sorted({term.strip(" ^$") for term in terms(TOTAL)})
    loose = [re.sub("([acelnosuz])", r"[\1À-ž]", term).replace(" ", r"[\s_-]*") for term in spellings]
    spaced = "|".join(pattern for term, pattern in zip(spellings, loose, strict=True) if term.isascii())
    unspaced = "|".join(pattern for term, pattern in zip(spellings, loose, strict=True) if not term.isascii())
    return rf"(?i)(^|[\s_(*-])({spaced})($|[^a-z])|{unspaced}|{_RUSSIAN}"
