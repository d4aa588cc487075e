"""Threads, memory and minutes for each step, from the size of its input."""

from pathlib import Path
from typing import NamedTuple

from segmentry.ingest.formats import table_format
from segmentry.runner.order import Order

# Megabytes in memory per megabyte on disk. A workbook is read whole; the other formats stream.
_EXPANSION = {"workbook": 40, "parquet": 4}
SAMPLE_MB = 100
MOST_THREADS = 8


class Needs(NamedTuple):
    threads: int
    mem_mb: int
    runtime: int


def needs(order: Order, step: str, place: int, cores: int) -> Needs:
    sizes = [part.bytes / 1e6 * (4 if part.file.endswith(".gz") else 1) for part in order.manifest.inputs]
    form = table_format(Path(order.parts[0])) or ""
    per_part = step in ("ingest", "assign")
    size = (sizes[place] if per_part else sum(sizes)) * _EXPANSION.get(form, 1)
    streams = per_part or step in ("clean", "profile", "export")
    held = size if (step, form) == ("ingest", "workbook") else 10 * min(size, SAMPLE_MB) + streams * size / 2
    # A job's imports use one core, so jobs side by side beat one job on all the cores.
    rivals = len(order.folders(step)) + (step == "assign" and size < 5 * SAMPLE_MB)
    most = MOST_THREADS if size > SAMPLE_MB / 5 else 2
    threaded = per_part or step in ("sweep", "fit", "track")
    return Needs(
        threads=max(1, min(most, cores // rivals)) if threaded else 1,
        mem_mb=round((1200 if step in ("sweep", "fit", "track") else 700) + held),
        runtime=round(10 + (size if streams else min(size, SAMPLE_MB)) / 100),
    )
