"""Downloads or simulates the data that studies lack. It always succeeds, and notes what it could not get."""

import json
import sys
from pathlib import Path

from segmentry.common.errors import SegmentryError
from segmentry.common.threads import map_threads
from segmentry.config.study import Study
from segmentry.ingest.download import download
from segmentry.runner.notices import download_target


def fetch(study: Study) -> str | None:
    try:
        if study.download:
            download(study.download, download_target(study))
        elif study.simulate and study.data:
            from segmentry.ingest.simulate import simulate

            simulate(study.simulate, Path(study.data))
    except (SegmentryError, OSError) as error:
        return str(error)
    return None


def main(wanted: Path, notes: Path) -> None:
    studies = {name: Study.model_validate(study) for name, study in json.loads(wanted.read_bytes()).items()}
    causes = map_threads(fetch, studies.values(), len(studies))
    notes.write_text(json.dumps({name: cause for name, cause in zip(studies, causes, strict=True) if cause}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
