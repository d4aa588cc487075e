"""Running a step on files. The annotations of its function say how each input is read."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from segmentry.common.disk import scratch_name
from segmentry.common.records import Record
from segmentry.common.spool import Spool
from segmentry.config.load import load_study
from segmentry.prepare.records import Prepared
from segmentry.steps.calling import call
from segmentry.steps.chain import Step


def run_on_disk(
    step: Step,
    inputs: Mapping[str, Sequence[Path]],
    outputs: Mapping[str, Path],
    settings: Mapping[str, Any],
    given: Mapping[str, Any],
    threads: int,
) -> None:
    """Each output appears whole, or not at all."""
    kinds = {"prepared": Prepared, **get_type_hints(step.load())}
    scratch = {name: scratch_name(path) for name, path in outputs.items()}
    try:
        for path in outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        arguments = {
            **{name: _opened(kinds[name], inputs.get(name, ())) for name in step.takes},
            **{name: kinds[name](scratch[name]) for name in step.fills},
            **{name: TypeAdapter(kinds[name]).validate_python(given.get(name)) for name in step.given},
        }
        with threadpool_limits(1, "blas"):  # so that sums are the same on any number of cores
            made = call(step, arguments, load_study(settings), threads)
        for name, value in made.items():
            _save(value, scratch[name])
        for name, path in outputs.items():
            if not path.is_dir():  # else a job that outlived a killed run got there first
                scratch[name].replace(path)
    finally:
        for path in scratch.values():
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _opened(kind: Any, paths: Sequence[Path]) -> Any:
    if get_origin(kind) is list:
        return [_opened(get_args(kind)[0], [path]) for path in paths]
    if not paths:
        return None
    kind = (*get_args(kind), kind)[0]  # of `Model | None`, the first
    if kind is pd.DataFrame:
        return pa.concat_tables(Spool(paths[0]).tables()).to_pandas(use_threads=False)
    return kind.load(paths[0]) if issubclass(kind, Record) else kind(paths[0])


def _save(value: Record | pd.DataFrame, path: Path) -> None:
    if isinstance(value, Record):
        value.save(path)
    else:
        Spool(path).write([pa.Table.from_pandas(value, preserve_index=False, nthreads=1)])
