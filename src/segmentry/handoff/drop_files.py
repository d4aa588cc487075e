"""Finding a version's raw files again. A version records their names and hashes, but no folder."""

from collections.abc import Iterator
from pathlib import Path

from segmentry.common.digests import ROWS_SUFFIX, file_hash
from segmentry.common.errors import SegmentryError
from segmentry.handoff.version import Version
from segmentry.ingest.exports import parts_of
from segmentry.runner.keys import HASHES, HashCache
from segmentry.versions.manifest import Input


def drop_files(version: Version, data: Path | None) -> list[Path]:
    """`data` is the drop, or a folder that holds it. Otherwise they are sought where the run found them."""
    if data and not data.exists():
        raise SegmentryError(f"--data: there is no file or folder {data}.")
    if version.manifest:
        return [_found(part, version, data) for part in version.manifest.inputs]
    if not data:
        raise SegmentryError(
            "This folder does not hold the table that was segmented, which --column needs. Name it with --data."
        )
    return parts_of(data)


def _found(part: Input, version: Version, data: Path | None) -> Path:
    changed = None
    for file in _candidates(part, version, data):
        if not file.is_file():
            continue
        fits = file.stat().st_size == part.bytes or file.parent.suffix == ROWS_SUFFIX
        if fits and file_hash(file) == part.sha256:
            return file
        if file == data or file.name == Path(part.file).name:
            changed = changed or file
    cause = f"{changed} is not the file that was segmented: its content differs" if changed else ""
    raise SegmentryError(
        f"--column needs the drop's own data, but {cause or f'{part.file} was not found'}. "
        "Name that file or its folder with --data, or export without --column."
    )


def _candidates(part: Input, version: Version, data: Path | None) -> Iterator[Path]:
    if data:
        yield from [data, data / part.file, data.parent / part.file]
        yield from sorted(data.rglob("*"))  # it may have been renamed
        return
    if version.study_folder:
        results = version.study_folder.parent
        known = HashCache(results / HASHES).known
        yield from (Path(file) for file, (_, digest) in known.items() if digest == part.sha256)
        yield from (Path(file) for file in known if file.endswith(f"/{part.file}"))
        yield from [results.parent / part.file, results.parent / "data" / part.file]
    yield Path(part.file)
