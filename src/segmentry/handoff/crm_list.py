"""The list for a CRM: who is in which segment, what to do for them, and where they were."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.common.progress import with_progress
from segmentry.common.wording import counted, listed
from segmentry.export.assignments import check_sheet_rows, is_delimited, is_workbook, writer_for
from segmentry.export.spreadsheet_text import neutralised
from segmentry.handoff.batches import batches_of
from segmentry.handoff.chosen import Chosen
from segmentry.handoff.moves import NEW, UNKNOWN, Earlier, earlier_than
from segmentry.handoff.out_file import check_target
from segmentry.handoff.version import Version
from segmentry.model.model import NOISE_NAME

LIST_COLUMNS = ("segment", "name", "action", "previous_segment", "moved")  # after the identifier
_MOVES = pa.array(["no", "yes", "new", None])


class Options(TypedDict, total=False):
    columns: Collection[str]  # more columns, from the table that was segmented
    segments: Collection[int | str]  # only these, by number or name
    moved: bool  # only those whose segment has changed
    new: bool  # only those who were not in the previous version; with `moved`, both kinds
    was: Collection[int | str]  # only those who were in these segments
    data: str | Path | pd.DataFrame | None  # the table that was segmented, where it is not found
    previous: str | Path | None  # the version to compare with, instead of the parent


@dataclass(frozen=True)
class Filter:
    segments: list[int]
    was: list[int]
    moved: bool
    new: bool

    def keeps(self, now: Array, before: Array) -> Array:
        kept = np.isin(now, self.segments) if self.segments else np.ones(len(now), bool)
        if self.was:
            kept &= np.isin(before, self.was)
        if self.moved or self.new:
            kept &= (self.moved & (before >= 0) & (before != now)) | (self.new & (before == NEW))
        return kept


class CrmList:
    def __init__(self, folder: str | Path, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"There is no option '{min(unknown)}'.")
        self.version = version = Version(Path(folder))
        self.notes: list[str] = []  # the command prints both kinds, and Python warns of the cautions
        self.cautions = ["This version has been withdrawn."] * version.is_withdrawn
        previous, data = options.get("previous"), options.get("data")
        earlier = earlier_than(version, Path(previous) if previous else None)
        self.earlier = earlier if isinstance(earlier, Earlier) else None
        moved, new, was = options.get("moved", False), options.get("new", False), _several(options, "was")
        if not self.earlier:
            if moved or new or was:
                raise SegmentryError(f"Nobody's move is known, since {earlier}.")
            said = self.cautions if version.manifest and version.manifest.parent else self.notes
            said.append(f"previous_segment and moved are blank, since {earlier}.")
        self.filter = Filter(
            _numbers(_several(options, "segments"), version, "--segment"),
            _numbers(was, self.earlier.version, "--was") if self.earlier else [],
            moved,
            new,
        )
        names = _several(options, "columns")
        self.chosen = Chosen.find(version, names, Path(data) if isinstance(data, str) else data)

    @property
    def headings(self) -> list[str]:
        """Distinct in any letter case, as a CRM needs them."""
        first, taken = self.version.identifier or "row", set(map(name_key, LIST_COLUMNS))
        headings = [f"{first} (id)" if name_key(first) in taken else first, *LIST_COLUMNS]
        for name in self.chosen.names:
            while name_key(name) in map(name_key, headings):
                name += "_input"
            headings.append(name)
        return headings

    def count(self) -> int:
        """Without reading the drop."""
        if self.filter == Filter([], [], False, False):
            return self.version.rows
        return sum(int(self.filter.keeps(*self._places(b)).sum()) for b in batches_of(self.version.assignments))

    def tables(self, scratch: Path) -> Iterator[pa.Table]:
        actions = {segment["id"]: segment["action"] for segment in self.version.summary["segments"]}
        by_number = pa.array([actions.get(n) or None for n in range(max(actions, default=0) + 1)], pa.string())
        for assigned, more in self.chosen.beside_assignments(scratch):
            now, before = self._places(assigned)
            move = np.select([before == UNKNOWN, before == NEW], [3, 2], before != now)
            own = [assigned["segment"], assigned["name"], by_number.take(now)]
            columns = [assigned[self.version.identifier or "row"], *own, pa.array(before, mask=before < 0)]
            table = pa.table([*columns, _MOVES.take(move), *more.columns], self.headings)
            yield table.filter(self.filter.keeps(now, before))

    def write(self, out: Path, force: bool) -> int:
        """Returns the number of rows. The file appears whole, or not at all."""
        write, rows = writer_for(out), self.count()
        sources = [*self.version.folder.iterdir(), *(t for t in self.chosen.tables if isinstance(t, Path))]
        check_target(out, sources, force, "list with these columns", self._has_these_columns)
        if is_workbook(out):
            check_sheet_rows(rows)
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".exporting") as scratch:
            (whole := Path(scratch, "out", out.name)).parent.mkdir()
            tables = with_progress(self.tables(Path(scratch)), "writing", rows)
            write(self._noting_apostrophes(tables) if is_delimited(out) else tables, whole)
            whole.replace(out)
        return rows

    def _noting_apostrophes(self, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        changed: Counter[str] = Counter()
        for table in tables:
            for name, cells in zip(table.column_names, table.columns, strict=True):
                if cells.type in (pa.string(), pa.large_string()) and (safe := neutralised(cells)) is not cells:
                    changed[name] += pc.sum(pc.not_equal(safe, cells), min_count=0).as_py()
            yield table
        if changed := +changed:
            self.cautions.append(
                f"{counted(changed.total(), 'cell')} of {listed(changed)} would run as a formula in a "
                f"spreadsheet, "
                "and gained an apostrophe that a CRM will import too. An xlsx file keeps them as they are."
            )

    def _has_these_columns(self, found: list[str]) -> bool:
        # A CSV file has an apostrophe before a heading that would run as a formula.
        return [name.lstrip("'") for name in found] == [name.lstrip("'") for name in self.headings]

    def _places(self, assigned: pa.Table) -> tuple[Array, Array]:
        """The rows' segments now, and before."""
        now = assigned["segment"].to_numpy()
        if not self.earlier:
            return now, np.full(len(now), UNKNOWN, np.int32)
        return now, self.earlier.segments_of(assigned[1].to_pandas())


def _several(options: Mapping[str, Any], name: str) -> list[Any]:
    given = options.get(name)
    return [] if given is None else [given] if np.isscalar(given) else list(given)


def _numbers(given: Collection[int | str], version: Version, option: str) -> list[int]:
    names = {segment["id"]: segment["name"] for segment in version.summary["segments"]}
    names |= {0: NOISE_NAME} if version.summary["noise"] else {}
    numbers: list[int] = []
    for text in map(str, given):
        by_name = [number for number, name in names.items() if name_key(name) == name_key(text)]
        found = [int(text)] if text in map(str, names) else by_name
        if not found:
            known = "; ".join(f"{number} ({name})" for number, name in sorted(names.items()))
            raise SegmentryError(f"{option}: there is no segment '{text}'. There are: {known}.")
        numbers += found
    return numbers


def export_list(version: str | Path, out: str | Path, force: bool = False, **options: Unpack[Options]) -> int:
    """Writes a version's list for a CRM, as `segmentry export` does. Returns the number of rows."""
    with _opened(version, options) as found:
        return found.write(Path(out), force)


def read_list(version: str | Path, **options: Unpack[Options]) -> pd.DataFrame:
    """The same list as a frame."""
    with _opened(version, options) as found, TemporaryDirectory() as scratch:
        table = pa.concat_tables(found.tables(Path(scratch)))
    frame: pd.DataFrame = table.to_pandas()
    return frame.astype({"previous_segment": "Int32"})


@contextmanager
def _opened(version: str | Path, options: Options) -> Iterator[CrmList]:
    yield (found := CrmList(version, **options))
    for caution in found.cautions:
        warnings.warn(caution, stacklevel=4)
