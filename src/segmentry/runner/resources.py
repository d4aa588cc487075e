"""Threads, memory and minutes for a task, from the size of its input."""

from pathlib import Path
from typing import NamedTuple

from segmentry.ingest.formats import table_format
from segmentry.steps.tasks import Task
from segmentry.versions.manifest import Input

# Megabytes in memory per megabyte on disk. A workbook is read whole; the other formats stream.
_EXPANSION = {"workbook": 40, "parquet": 4, "feather": 2, "zip": 4}
SAMPLE_MB = 100  # about as much of a table as its sample can hold
SMALL_MB = 20  # up to here, a step takes no longer than starting an interpreter for it would
SMALL_PART_MB = 5  # the same for one of many parts, such as a ledger's daily files, which take turns
ROLLED_UP = 0.2  # at most about this share of a ledger's size is left in its customers
MOST_THREADS = 8


class Needs(NamedTuple):
    threads: int  # at most
    rivals: int  # jobs that share the cores with it
    mem_mb: int
    runtime: int
    small: bool  # enough to run in Snakemake's own process


def in_memory_mb(file: str, size: int) -> float:
    return size / 1e6 * (4 if file.endswith(".gz") else _EXPANSION.get(table_format(Path(file)) or "", 1))


def needs(task: Task, inputs: list[Input], rolled_up: bool = False) -> Needs:
    """`rolled_up` says that the task gets a ledger's customers, and not its lines."""
    step, form = task.step, table_format(Path(inputs[0].file)) or ""
    is_part = step.each == "part" and task.count > 1
    sizes = [
        in_memory_mb(part.file, part.bytes)
        for part in (inputs[task.place : task.place + 1] if is_part else inputs)
    ]
    size = sum(sizes) * (ROLLED_UP if rolled_up else 1)
    reads_whole = form == "workbook" and "table" in step.takes
    held = size if reads_whole else 10 * min(size, SAMPLE_MB) + step.streams * size / 2
    return Needs(
        threads=(MOST_THREADS if size > SMALL_MB else 2) if step.threaded else 1,
        rivals=task.count,
        mem_mb=round(step.memory_mb + held),
        runtime=round(10 + (size if step.streams else min(size, SAMPLE_MB)) / 100),
        small=size <= (SMALL_PART_MB if is_part else SMALL_MB) or step.takes_no_rows,
    )
