"""The number that every stored summary, manifest and model carries."""

from pathlib import Path

from segmentry.common.errors import SegmentryError

FORMAT = 2


def check_format(number: int, path: Path) -> None:
    if number > FORMAT:
        raise SegmentryError(
            f"{path} has format {number}, and this release reads up to {FORMAT}. Upgrade Segmentry."
        )
