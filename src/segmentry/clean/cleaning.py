"""The clean step: roles, the sample, and the repairs learned from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentry.clean.case_weights import weight_column, weights_of
from segmentry.clean.cells import is_text
from segmentry.clean.column import Column
from segmentry.clean.currencies import check_currencies
from segmentry.clean.hashing import canonical_order
from segmentry.clean.learn_parser import learn_parser
from segmentry.clean.left_out import unplaced_answers, unused_numbers
from segmentry.clean.levels import level_labels, suspected_misspellings
from segmentry.clean.outcomes import outcome_columns
from segmentry.clean.parse import Parser
from segmentry.clean.placeholders import is_placeholder, learn_placeholders, without_placeholders
from segmentry.clean.repair_log import Entry, log_repairs
from segmentry.clean.repairs import Repairs, learn_repairs
from segmentry.clean.roles import Inherited, infer_columns
from segmentry.clean.sample import Rows, choose_rows, count_repeated_identifiers, gather
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.records import Record
from segmentry.common.threads import ahead, meanwhile
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading

MIN_ROWS = 4


class Cleaning(Record):
    reading: Reading
    columns: dict[str, Column]
    parser: Parser  # of the features and the described columns
    repairs: Repairs
    labels: dict[str, dict[str, str]]  # per category column: level key to spelling, commonest first
    duplicates: Array  # positions in the drop of the rows left out as repeats
    sampled_duplicates: Array  # the same, as a mask over the sample
    case_weight: str | None  # the column, where the rows differ in weight
    weights: Array  # of the sample's rows
    repair_log: list[Entry]
    repeated_identifiers: int
    misspellings: dict[str, dict[str, str]]
    outcomes: dict[str, str] = {}  # each with the level that the settings count as yes, if any
    warnings: list[str] = []  # about columns, for the first screen; they never quote a cell

    def having(self, role: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.role == role]

    @property
    def uncounted(self) -> Array:
        """The sample's rows that nothing is learned from."""
        rows: Array = self.sampled_duplicates | (self.weights == 0)
        return rows

    @property
    def identifier(self) -> str | None:
        return next(iter(self.having("id")), None)


@dataclass(frozen=True)
class FrameRows:
    """A typed frame as a table of one batch."""

    frame: pd.DataFrame

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        yield self.frame if columns is None else self.frame[columns]


def clean(
    rows: Rows, reading: Reading, study: Study, inherited: Inherited | None = None, threads: int = 1
) -> tuple[pd.DataFrame, Cleaning]:
    """The sample, typed and in canonical order, and what was learned from it."""
    if reading.rows < MIN_ROWS:
        raise SegmentryError(
            f"Too few rows: the table has {reading.rows}, and segments need at least {MIN_ROWS}."
        )
    positions, repeats = choose_rows(rows, reading.rows, len(reading.kinds))
    sample = gather(ahead(rows.batches()), positions)
    case_weight = weight_column(rows, list(sample), study.columns.case_weight)
    weights = weights_of(sample, case_weight)
    # Columns keep the spelling that the model in force knows them by, but for the identifier.
    earlier = [name for name, column in inherited.columns.items() if column.role != "id"] if inherited else []
    known = {name: match_column(name, earlier) or name for name in sample}
    sample, reading = sample.rename(columns=known), _renamed(reading, known)
    placeholders = learn_placeholders(
        sample, inherited.parser.placeholders if inherited else {}, study.columns.valid
    )
    real = without_placeholders(sample, placeholders)
    ordered = [name for name in reading.scales if name in sample and is_text(sample[name])]
    columns = infer_columns(real, study.columns, inherited, ordered, len(sample) / reading.rows)
    if not inherited:
        check_currencies(real, columns, reading.notations, study.columns)
    identifier = next((name for name, column in columns.items() if column.role == "id"), None)
    repeated = meanwhile(count_repeated_identifiers, rows, identifier) if identifier else None
    # Without an identifier, equal rows may be different customers.
    duplicates = repeats if identifier and study.clean.duplicates == "drop" else repeats[:0]
    duplicate = np.isin(positions, duplicates)

    parser = learn_parser(real, columns, placeholders, reading, study, inherited.parser if inherited else None)
    warnings = [*unused_numbers(real, columns, study.columns), *unplaced_answers(real, parser)]
    feature_parser = parser.only(name for name in parser.types if columns[name].role == "feature")
    features = feature_parser.parse(sample)
    # Rows that do not count go last, so that adding some moves no other row. Equal rows go by weight.
    counts, by_weight = ~duplicate & (weights > 0), np.argsort(weights, kind="stable")
    if counts.sum() < MIN_ROWS and case_weight:
        raise SegmentryError(
            f"Too few rows have a weight above 0 in '{case_weight}': segments need at least {MIN_ROWS}."
        )
    parts = [by_weight[part[by_weight]] for part in (counts, ~counts)]
    order = np.concatenate([part[canonical_order(features.iloc[part], study.seed)] for part in parts])
    sample, features = (frame.iloc[order].reset_index(drop=True) for frame in (sample, features))
    duplicate, weights, counts = duplicate[order], weights[order], counts[order]

    repairs = learn_repairs(features[counts], weights[counts], study.clean, threads)
    unchecked = feature_parser.only(feature_parser.valid).replace(valid={}).parse(sample)
    invalid = {name: (features[name].isna() & unchecked[name].notna()).to_numpy() for name in unchecked}
    stand_ins = {
        name: is_placeholder(sample[name], codes)
        for name, codes in parser.placeholders.items()
        if not is_text(sample[name])
    }
    categories = parser.only(name for name, kind in parser.types.items() if kind == "category")
    labels = {name: level_labels(name, sample[name], parser) for name in categories.types}
    misspellings = {
        name: {labels[name][rare]: labels[name][common] for rare, common in found.items()}
        for name, keys in categories.parse(sample).items()
        if not (columns[name].personal or columns[name].levels_hidden or name in parser.separators)
        if (found := suspected_misspellings(keys))
    }
    outcomes, not_shown = outcome_columns(study.columns.outcomes, columns, parser, labels)
    return sample, Cleaning(
        reading=reading,
        columns=columns,
        parser=parser,
        repairs=repairs,
        labels=labels,
        duplicates=duplicates,
        sampled_duplicates=duplicate,
        case_weight=case_weight,
        weights=weights,
        repair_log=log_repairs(features, repairs, duplicate, invalid, stand_ins),
        repeated_identifiers=max((repeated.result() if repeated else 0) - len(repeats), 0),
        misspellings=misspellings,
        outcomes=outcomes,
        warnings=[*warnings, *not_shown],
    )


def _renamed(reading: Reading, names: dict[str, str]) -> Reading:
    by_column = {field: getattr(reading, field) for field in ("junk", "notations", "scales", "labels")}
    return reading.replace(
        **{field: {names.get(name, name): found[name] for name in found} for field, found in by_column.items()}
    )
