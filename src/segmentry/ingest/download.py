"""Fetching a study's published file, by its pinned checksum."""

import os
import shutil
from pathlib import Path

from segmentry.common.digests import file_hash
from segmentry.common.disk import scratch_name
from segmentry.common.errors import SegmentryError
from segmentry.config.study import Download

TIMEOUT_SECONDS = 10


def download(source: Download, target: Path) -> None:
    """Where SEGMENTRY_MIRROR is set, it is the only source."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(target)
    try:
        if mirror := os.environ.get("SEGMENTRY_MIRROR"):
            if not Path(mirror, source.file).is_file():
                raise SegmentryError("it is not in SEGMENTRY_MIRROR")
            shutil.copyfile(Path(mirror, source.file), scratch)
        else:
            _fetch(source.url, scratch)
        if file_hash(scratch) != source.sha256:
            raise SegmentryError("the copy that was fetched has another checksum")
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _fetch(url: str, target: Path) -> None:
    from pooch import HTTPDownloader

    try:
        HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(target), None)
    except OSError as error:
        raise SegmentryError(f"the download failed: {type(error).__name__}") from None
