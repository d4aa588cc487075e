"""report.json: all that the report shows, having passed the gate. It holds no row and no path.

The report's kernel imports this, so it stays clear of the reader and the numeric core.
"""

from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic_core import to_json

from segmentry.clean.column import Column
from segmentry.common.format_number import FORMAT
from segmentry.common.records import Record
from segmentry.config.methods import Method
from segmentry.fit.judgement import Choice, Pair, Verdict
from segmentry.profile.portraits import Amount, Profile, SegmentProfile, Share
from segmentry.reproduce.paper import Comparison
from segmentry.sweep.evidence import Evidence
from segmentry.track.changes import Tracking

REPORT_DATA = "report.json"
Day = date  # for a record that has a field of that name


class Provenance(Record):
    inputs: dict[str, str]  # each file's name, without its folder, and its SHA-256
    command: str
    release: str  # of Segmentry
    code_hash: str
    libraries: dict[str, str]


class Role(Record):
    column: Column
    compressed: bool  # its tail
    unreadable: int  # cells
    misspellings: list[str]
    scale: list[str]  # the answers of an ordered scale, lowest first


class RepairLine(Record):
    repair: str
    action: str
    rows: int
    columns: dict[str, int]  # rows touched because of each column
    shares: dict[str, float]  # of each amount's total, where they may be shown


class Waterfall(Record):
    fate: str
    lines: int
    money: float | None  # None where it is withheld


class LedgerAccount(Record):
    """How order lines became the customers."""

    customer: str
    date: str
    order: str | None
    amount: str
    inferred: list[str]
    first: Day
    last: Day
    waterfall: list[Waterfall]
    lines: int
    money: float | None
    repeats: int  # further lines, which another export held too


class ShownRule(Record):
    segment: int
    conditions: list[str]
    precision: float | None
    coverage: float | None
    precision_range: tuple[float, float] | None = None
    coverage_range: tuple[float, float] | None = None


class Distribution(Record):
    box: list[Amount]  # the low end, the quartiles and the high end
    bars: list[float]  # evenly spaced between the ends, as shares of the tallest


class Feature(Record):
    before: Distribution
    after: Distribution | None  # cleaning; None where it changed no feature
    skewed: bool  # after cleaning, by the test that decides whether a tail is compressed


class Correlations(Record):
    names: list[str]
    matrix: list[list[Amount]]
    rows: int


class Scatter(Record):
    kind: Literal["geography", "features", "components"]
    columns: list[str]  # across and up; for components, the column that leads each
    variance: list[float] = []  # the share that each component holds
    dots: list[tuple[float, float, int, int]]  # x, y, segment and the rows that it stands for
    centres: dict[int, tuple[float, float]]
    rows: int  # that the dots were made from


class Tree(Record):
    linkage: list[list[float]]  # SciPy's format
    leaf_sizes: list[int]
    left_out: int  # rows, in branches too small to draw


class Split(Record):
    """The clusters at one k."""

    k: int
    sizes: list[float]  # shares of the rows
    segments: list[int]  # the segment that holds most of each cluster
    flows: list[list[float]]  # the share of the rows that comes from each cluster of the k before


class Candidate(Record):
    """A clustering for one k. Lists run over its clusters by letter, and the figures end with all rows."""

    sizes: list[float]
    means: dict[str, list[Amount]]
    shares: dict[str, dict[str, list[Share]]]  # by column and level
    letters: list[str] = []  # which a cluster keeps from one k to the next
    comes_from: dict[str, str] = {}  # for a new letter, the one that had most of its rows at the k before
    segments: list[int] = []  # their numbers, where these are the published segments


class Swept(Record):
    method: Method
    evidence: list[Evidence]  # per k
    grid: list[dict[str, int | Amount | str]]  # or per setting of a density method
    gap_statistic_k: int | None = None
    tree: Tree | None = None
    neighbour_distances: list[float] = []


class ReportData(Record):
    format: int = FORMAT
    study: str | None
    drop: str | None
    version: str | None
    title: str
    source: str
    simulated: bool
    min_rows: int
    rows_in_model: str | None
    provenance: Provenance | None
    methods: str  # a paragraph

    profile: Profile
    rules_of_thumb: list[ShownRule]
    scatters: list[Scatter]
    tracking: Tracking | None
    comparison: Comparison | None

    method: Method
    fitted_on: str
    fitted_k: int = 0  # before any edits
    edits: str = ""  # a sentence, where any are in force
    k_is_set: bool
    choice: Choice
    verdict: Verdict
    verdict_reason: str
    agreement: float | None
    silhouette: float | None
    silhouette_interval: tuple[float, float] | None
    silhouette_curves: dict[int, list[float]]  # by segment
    pairs: list[Pair]  # of segments, by their numbers
    sweeps: list[Swept]
    splits: list[Split]
    candidates: dict[int, Candidate | None]  # None where a cluster has too few rows
    phrases: dict[str, list[str]] = {}  # a number feature's, for high and for low: "older" and "younger"
    sample_notes: list[str]

    transactions: LedgerAccount | None = None
    rows_read: int
    sampled: int
    notes: list[str]  # the reader's
    as_of: date | None
    roles: dict[str, Role]
    repair_log: list[RepairLine]
    features: dict[str, Feature]
    correlations: Correlations | None

    @cached_property
    def segments(self) -> dict[int, SegmentProfile]:
        return {segment.id: segment for segment in self.profile.segments}

    @cached_property
    def labels(self) -> dict[str, str]:
        return self.profile.labels

    @property
    def k(self) -> int:
        return sum(map(bool, self.segments))

    @property
    def k_before_edits(self) -> int:
        """What the evidence for the number of segments, and `fit.k`, speak of."""
        return self.fitted_k or self.k

    @property
    def compares(self) -> bool:
        """False where withholding leaves fewer than two segments to set side by side."""
        withheld = sum(segment.withheld for segment in self.profile.segments)
        return not withheld or len(self.segments) - withheld > 1

    @property
    def number_features(self) -> int:
        """How many there are whose values may be shown."""
        return sum(bool(column.number) for column in self.profile.features)

    @property
    def is_sampled(self) -> bool:
        return self.sampled < self.profile.assigned

    def save(self, path: Path) -> None:
        path.write_bytes(to_json(self.model_dump(), inf_nan_mode="null"))
