"""`segmentry run`: the same Snakefile, with its log in a file and only progress on the terminal."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from segmentry.common.errors import SegmentryError
from segmentry.common.home import HOME
from segmentry.common.wording import counted, listed, percent
from segmentry.config.load import read_yaml
from segmentry.ingest.drops import slug
from segmentry.ingest.formats import table_stem
from segmentry.report.palette import colour
from segmentry.runner.notices import PREFIX
from segmentry.runner.settings import resolve

LOG = "snakemake.log"


def study_name(path: Path) -> str:
    if not path.exists():
        raise SegmentryError(f"There is no file or folder {path}.")
    return slug(table_stem(path.absolute()) if path.is_file() else path.resolve().name)


def workflow_config(
    path: Path | None, file: Path | None, out: Path | None, only: str | None, overrides: list[str]
) -> dict[str, Any]:
    """Validated, and with absolute paths."""
    if not path and not file and Path("config.yaml").exists():
        file = Path("config.yaml")
    if bool(path) == bool(file):
        raise SegmentryError("Give either a table or --config FILE, as in: segmentry run customers.csv")
    config = read_yaml(file) if file else {"studies": {study_name(path): {"data": str(path)}} if path else None}
    config |= {key: str(value) for key, value in [("results", out), ("only", only)] if value}
    settings = resolve(config, [file] if file else [], overrides)
    # Names without folders, since the report is mailed around.
    source = ["--config", file.name] if file else [path.absolute().name if path else ""]
    command = shlex.join(
        ["segmentry", "run", *source, *(word for text in overrides for word in ("--set", text))]
    )
    return {
        "studies": {
            name: study.model_dump(mode="json", exclude_defaults=True)
            for name, study in settings.studies.items()
        },
        "only": settings.chosen,
        "results": str(settings.results),
        "command": command,
    }


def launch(config: dict[str, Any], cores: int | None, profile: str | None) -> int:
    results, console, errors = Path(config["results"]), Console(highlight=False, soft_wrap=True), []
    results.mkdir(parents=True, exist_ok=True)
    # Under the results, where a cluster's nodes can read it too.
    with (
        TemporaryDirectory(dir=results, prefix=".launch") as scratch,
        (results / LOG).open("a", encoding="utf-8") as log,
    ):
        Path(scratch, "config.json").write_text(json.dumps(config))
        command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(HOME / "Snakefile")]
        command += [
            "--workflow-profile",
            str(HOME / "profiles" / "default"),
            "--configfile",
            f"{scratch}/config.json",
        ]
        command += ["--cores", str(cores)] if cores else []
        if profile:
            bundled = HOME / "profiles" / profile
            command += ["--profile", str(bundled if bundled.is_dir() else Path(profile).absolute())]
        with subprocess.Popen(
            command,
            cwd=results,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                log.write(line)
                notice = line.removeprefix(PREFIX).strip() if line.startswith(PREFIX) else ""
                if notice.startswith("Error: "):
                    errors.append(notice)
                elif notice.startswith("Done: "):
                    # In a log or a pipe, progress would only bury the outcome.
                    if console.is_terminal:
                        console.print(Text.assemble(("✓ ", "green"), notice.removeprefix("Done: ")))
                elif notice and not notice.startswith("Published"):
                    console.print(Text(notice, "yellow"))
    failed = {error.removeprefix("Error: ").split(":")[0].split("/")[0] for error in errors}
    for name in config["only"]:
        if (results / name / "latest" / "summary.json").exists() and (
            not errors or (name not in failed and failed <= set(config["only"]))
        ):
            _show(console, results / name / "latest")
    if process.returncode:
        print(
            *errors or [f"Error: the run failed. The details are in {results / LOG}."],
            sep="\n",
            file=sys.stderr,
        )
    return int(process.returncode != 0)


def _show(console: Console, version: Path) -> None:
    summary = json.loads((version / "summary.json").read_bytes())
    rows, simulated = summary["rows"]["assigned"], " (simulated data)" * summary["simulated"]
    heading = (
        f"{summary['study']}{simulated}: {counted(summary['k'], 'segment')} in "
        f"{counted(rows, 'row')}, {summary['verdict']}"
    )
    console.print(Text.assemble("\n", (heading, "bold"), "\n", summary["verdict_reason"]))
    if tracking := summary["tracking"]:
        console.print(
            Text(
                f"The model is {'kept' if tracking['decision'] == 'keep' else 'refitted'}. {tracking['reason']}"
            )
        )
    table = Table(box=None, show_header=False)
    for justify in ("right", "right", "right", "left"):
        table.add_column(justify=justify)
    for segment in summary["segments"]:
        number = Text(str(segment["id"]), f"bold {colour(segment['colour'])}")
        table.add_row(number, f"{segment['size']:,}", percent(segment["size"] / rows), Text(segment["name"]))
    console.print(table)
    unused = [f"{name} ({c['role']})" for name, c in summary["columns"].items() if c["role"] != "feature"]
    if unused:
        console.print(Text(f"Not clustered on: {listed(unused, most=12)}."))
    for warning in summary["warnings"]:
        console.print(Text(f"Warning: {warning}", "yellow"))
    console.print(Text(f"Report: {version / 'report.html'}"))
