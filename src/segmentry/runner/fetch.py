"""Downloading or simulating the data that studies lack."""

import json
from collections.abc import Mapping
from pathlib import Path

from segmentry.common.errors import SegmentryError
from segmentry.common.threads import map_threads
from segmentry.config.study import Study


def download_target(study: Study) -> Path:
    assert study.download and study.data
    data = study.path
    return data if data.suffix == Path(study.download.file).suffix else data / study.download.file


def fetch_all(studies: Mapping[str, Study], causes: Path) -> None:
    """Always succeeds, and writes down what it could not get."""
    found = zip(studies, map_threads(_fetch, studies.values(), len(studies)), strict=True)
    causes.write_text(json.dumps({name: cause for name, cause in found if cause}))


def _fetch(study: Study) -> str | None:
    try:
        if study.download:
            from segmentry.ingest.download import download

            download(study.download, download_target(study))
        elif study.simulate and study.data:
            from segmentry.ingest.simulate import simulate

            simulate(study.simulate, study.path)
    except (SegmentryError, OSError) as error:
        return str(error)
    return None
