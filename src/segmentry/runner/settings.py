"""From Snakemake's config to validated studies with absolute paths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.common.home import HOME
from segmentry.config.load import load_studies, read_yaml
from segmentry.config.preparing import DatabaseSource
from segmentry.config.study import Study
from segmentry.ingest.remote.address import is_url, located, revealed


@dataclass(frozen=True)
class Settings:
    studies: dict[str, Study]
    chosen: list[str]
    results: Path
    command: str  # that repeats the run; {study} stands for a study's name


def resolve(config: Mapping[str, Any], files: Sequence[Path], overrides: Sequence[str] = ()) -> Settings:
    """The bundled config.yaml is read only when the user gives no studies, so the two never merge."""
    config = dict(config)
    command = (
        f"snakemake --configfile {files[-1].name} --config only={{study}}"
        if files
        else "snakemake --config only={study}"
    )
    command = config.pop("command", command)
    if "studies" not in config and not files:
        config = {**read_yaml(_existing("config.yaml", Path.cwd(), HOME)), **config}
    base = files[-1].absolute().parent if files else Path.cwd()

    studies = {
        name: _located(study, base, Path.cwd()) for name, study in load_studies(config, overrides).items()
    }
    only = config.get("only") or list(studies)
    chosen = (
        [str(name) for name in only]
        if isinstance(only, list)
        else str(only).strip("[]").replace(" ", "").split(",")
    )
    for name in chosen:
        if name not in studies:
            raise SegmentryError(f"only: there is no study '{name}'. {nearest_hint(name, studies)}")
    return Settings(
        studies, chosen, Path(str(config.get("results") or "results")).expanduser().absolute(), command
    )


def _located(study: Study, *bases: Path) -> Study:
    def absolute(path: str | None, *further: Path) -> str | None:
        return path and str(_existing(path, *bases, *further))

    report = study.report.model_copy(update={"notebook": absolute(study.report.notebook)})
    joins = [join.model_copy(update={"data": _located_data(join.data, *bases)}) for join in study.prepare.join]
    study = study.model_copy(update={"prepare": study.prepare.model_copy(update={"join": joins})})
    return study.model_copy(
        update={
            "data": _located_data(study.data or "", *bases),
            "published": absolute(study.published, HOME),
            "report": report,
        }
    )


def _located_data(data: str | DatabaseSource, *bases: Path) -> str | DatabaseSource:
    if isinstance(data, DatabaseSource):
        return data.model_copy(
            update={"url": located(revealed(data.url), lambda path: _existing(path, *bases))}
        )
    data = revealed(data)
    return data if is_url(data) else str(_existing(data, *bases))


def _existing(path: str, *bases: Path) -> Path:
    """Under the first base that has it, or else under the first."""
    options = [base / Path(path).expanduser() for base in bases]
    return next((option for option in options if option.exists()), options[0])
