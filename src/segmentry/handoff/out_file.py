"""Which files `--out` may overwrite."""

from collections.abc import Callable, Iterable
from pathlib import Path

from segmentry.common.errors import SegmentryError
from segmentry.export.assignments import written_headings
from segmentry.versions.manifest import MANIFEST


def check_target(
    out: Path, sources: Iterable[Path], force: bool, kind: str, is_ours: Callable[[list[str]], bool]
) -> None:
    """An earlier file of this `kind` is known by its columns. One that has gained any is somebody's work."""
    if (out.resolve().parent / MANIFEST).exists():
        raise SegmentryError(
            "--out lies inside a published version, which never changes. Choose another folder."
        )
    if out.is_dir():
        raise SegmentryError(f"--out names a folder. Name a file, such as {out / 'segments.csv'}.")
    if not out.is_file():
        return
    if any(file.exists() and out.samefile(file) for file in sources):
        raise SegmentryError(f"--out would overwrite {out}, the file to be read. Choose another name.")
    if not force and out.stat().st_size and not is_ours(written_headings(out)):
        raise SegmentryError(
            f"--out would overwrite {out}, which is no earlier {kind}. Choose another name, or pass --force."
        )
