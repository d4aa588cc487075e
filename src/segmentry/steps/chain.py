"""Every step: what it takes and makes, the settings that it reads, and what it needs to run.

The planner imports this, so a step's function is named here and imported only when it runs.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal


@dataclass(frozen=True)
class Step:
    """The function's arguments are named for what it takes, fills and is given, or are `study` or `threads`."""

    function: str  # module:name
    takes: tuple[str, ...]  # from the last earlier step that makes it, or else from outside the chain
    makes: tuple[str, ...] = ()  # what the function returns
    fills: tuple[str, ...] = ()  # outputs too large to return, which the function gets empty
    given: tuple[str, ...] = ()  # facts about the version, such as the drop's name
    settings: tuple[str, ...] = ()  # the only ones that it can read
    each: Literal["part", "method"] | None = None  # a job for each of these
    only_with: str | None = None  # an input from outside the chain, without which the step is skipped
    # "ledger", or an input from outside. So each export is read once, and no period waits for the last.
    needs_no_model_with: str | None = None
    lists_drops: bool = False  # a checkpoint before any drop is planned, and no part of a drop's own chain
    threaded: bool = False
    streams: bool = False  # passes over every row, and not only over the sample
    uses_kernel: bool = False
    takes_no_rows: bool = False  # or only a few, so its work does not grow with the table
    memory_mb: int = 700  # before any data

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.fills + self.makes

    def takes_from_outside(self, present: Collection[str], ledger: bool) -> list[str]:
        is_spared = self.needs_no_model_with in {*present, "ledger" * ledger}
        return [name for name in self.takes if name in present and not (is_spared and name in _EARLIER_MODELS)]

    @property
    def module(self) -> str:
        return f"segmentry.{self.function.partition(':')[0]}"

    def load(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(self.module), self.function.partition(":")[2])
        return function


_EARLIER_MODELS = ("previous", "pinned")
_SHAPING = ("seed", "prepare", "columns", "clean", "scale", "sweep", "fit")
_SEARCH = tuple(
    f"fit.{name}" for name in ("min_share", "distance", "p", "init", "starts", "max_iter", "eps", "min_samples")
)
_NUMBERING = ("numbered_like", "seen")
_SOURCE = ("rows", "reading", "reduced", "joined", "previous")
# With those of `ingest`, which a ledger that its database has reduced does not pass through.
_PREPARING = ("prepare", "read", "columns.id", "columns.ignore", "columns.types", "report.min_rows")
# A step that takes `prepared` gets its settings with a ledger's defaults, whether or not its function takes it.
_PREPARED = ("prepared", "customers")
_DROP = ("rows", "reading", *_PREPARED, "sample", "cleaning")
_DATABASE_MB = 2000  # DuckDB's limit, and what it does not count
_KERNELS_MB = 1200  # with Numba loaded

CHAIN = {
    "ingest": Step(
        "steps.ingest:ingest",
        takes=("table", *_EARLIER_MODELS),
        fills=("rows",),
        makes=("reading",),
        given=("sha256", "of_ledger"),
        settings=("read", "columns.id", "columns.ignore", "columns.types"),
        each="part",
        only_with="table",
        needs_no_model_with="ledger",
        threaded=True,
        streams=True,
    ),
    "recognise": Step(
        "steps.prepare:recognise_folder",
        takes=("files",),
        makes=("folder",),
        settings=("read", "columns.id", "columns.ignore", "columns.types"),
        lists_drops=True,
    ),
    "periods": Step(
        "steps.prepare:list_periods",
        takes=_SOURCE,
        fills=("lines",),
        makes=("periods",),
        given=("exports",),
        settings=_PREPARING,
        lists_drops=True,
        threaded=True,
        streams=True,
        memory_mb=_DATABASE_MB,
    ),
    "prepare": Step(
        "steps.prepare:prepare",
        takes=_SOURCE,
        fills=("customers", "earlier"),
        makes=("prepared",),
        given=("exports", "period", "rows_were"),
        settings=(*_PREPARING, "clean.as_of"),
        needs_no_model_with="reduced",
        threaded=True,
        streams=True,
        memory_mb=_DATABASE_MB,
    ),
    "clean": Step(
        "steps.clean:clean_parts",
        takes=("rows", "reading", *_PREPARED, *_EARLIER_MODELS),
        makes=("sample", "cleaning"),
        settings=("seed", "read", "prepare", "columns", "clean"),
        threaded=True,
        streams=True,
    ),
    "screen": Step(
        "steps.screen:screen",
        takes=(*_DROP, "baseline"),
        makes=("screening",),
        given=("drop",),
        only_with="baseline",
        streams=True,
    ),
    "scale": Step(
        "scale.scaling:scale",
        takes=("sample", "cleaning"),
        makes=("recipe", "space"),
        settings=("columns.weights", "scale", "fit.distance"),
        threaded=True,
    ),
    "sweep": Step(
        "sweep.sweeping:sweep_method",
        takes=("prepared", "space"),
        makes=("sweep",),
        given=("method",),
        settings=("seed", "sweep.k_max", "sweep.eps", "sweep.min_samples", *_SEARCH),
        each="method",
        threaded=True,
        memory_mb=_KERNELS_MB,
    ),
    "fit": Step(
        "steps.fit:fit_candidate",
        takes=(*_DROP, "recipe", "space", "sweep", *_EARLIER_MODELS, *_NUMBERING),
        makes=("model", "fit"),
        given=("drop", "first_free", "editing"),
        settings=(*_SHAPING, "edit", "report.min_rows"),
        threaded=True,
        memory_mb=_KERNELS_MB,
    ),
    "track": Step(
        "steps.track:keep_or_refit",
        takes=(*_DROP, "sweep", "model", "fit", *_EARLIER_MODELS, *_NUMBERING),
        makes=("model", "fit", "tracking"),
        given=("parent", "first_free", "editing"),
        settings=(*_SHAPING, "edit", "track.refit", "track.pin", "report.min_rows"),
        only_with="previous",
        threaded=True,
        memory_mb=_KERNELS_MB,
    ),
    "assign": Step(
        "steps.assign:assign_part",
        takes=("rows", "reading", *_PREPARED, "cleaning", "model", "tracking", *_EARLIER_MODELS),
        fills=("placed",),
        makes=("totals",),
        given=("part",),
        each="part",
        threaded=True,
        streams=True,
    ),
    "rules_of_thumb": Step(
        "steps.rules_of_thumb:find_rules",
        takes=("sample", "cleaning", "model"),
        makes=("rulebook",),
        settings=("report.min_rows",),
        threaded=True,
    ),
    "profile": Step(
        "steps.profile:describe_segments",
        takes=(
            *("prepared", "earlier", "sample", "cleaning", "model", "fit", "tracking"),
            *("totals", "placed", "previous_version"),
        ),
        makes=("profile", "model"),
        settings=(*_SHAPING, "profile", "report.min_rows", "report.noun"),
        threaded=True,
        streams=True,
    ),
    "export": Step(
        "steps.export:export_version",
        takes=(
            *("sample", "cleaning", "recipe", "sweep", "model", "fit", "tracking"),
            *("placed", "rulebook", "profile", "paper", "joined", *_PREPARED),
        ),
        fills=("version",),
        given=("identity",),
        settings=(
            *_SHAPING,
            *("title", "source", "download", "simulate", "read", "profile", "edit"),
            "track.refit",
            "track.pin",
            "report.min_rows",
        ),
        threaded=True,
        streams=True,
    ),
    "report": Step(
        "steps.report:write_report",
        takes=("version", "notebook"),
        fills=("executed", "page"),
        given=("title",),
        uses_kernel=True,
        takes_no_rows=True,
    ),
    "workbook": Step("steps.workbook:make_workbook", takes=("version",), fills=("book",), takes_no_rows=True),
    "slides": Step("steps.slides:make_slides", takes=("version",), fills=("deck",), takes_no_rows=True),
}
