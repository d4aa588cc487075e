"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from segmentry import __version__
from segmentry.cli.arguments import hide_urls
from segmentry.common.errors import SegmentryError
from segmentry.common.wording import counted, listed
from segmentry.ingest.remote.address import revealed

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

Table = Annotated[Path, Argument(help="A table, or a folder with one file per drop.", show_default=False)]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting, such as fit.k=4. Repeatable.")
]
ModelPath = Annotated[Path, Argument(help="A model.json, or the published version that holds it.")]
Query = Annotated[str | None, Option(help="For a database's URL: the SELECT that gives the rows.")]
AsOf = Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="Count dates as days before this one.")]
Force = Annotated[bool, Option("--force", help="Overwrite --out, whatever it holds.")]
Results = Annotated[Path, Argument(help="A results folder.")]


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, Option("--version", help="Show the version.")] = False) -> None:
    """Reproducible segmentation of customers, branches or districts."""
    if version:
        print(__version__)


@app.command()
def run(
    path: Annotated[
        str | None, Argument(help="A table or a folder of drops, here or at s3://; or a database's URL.")
    ] = None,
    out: Annotated[Path | None, Option(help="The results folder.  [default: results]")] = None,
    config: Annotated[Path | None, Option(help="A config file, instead of a path.")] = None,
    overrides: Overrides = None,
    only: Annotated[str | None, Option(help="Run one of the config's studies.")] = None,
    cores: Annotated[int | None, Option(min=1, help="The most cores to use.  [default: all]")] = None,
    profile: Annotated[str | None, Option(help="A Snakemake profile: slurm, or a folder.")] = None,
    table: Annotated[str | None, Option(help="For a database's URL: the table to read.")] = None,
    query: Query = None,
) -> None:
    """Segment a table, and publish its report."""
    from segmentry.cli.launcher import launch, workflow_config

    data, settings = _data(path or "", table=table, query=query), [*map(revealed, overrides or [])]
    raise typer.Exit(launch(workflow_config(data, config, out, only, settings), cores, profile))


def _data(place: str, **rows: str | None) -> str | dict[str, str]:
    """As a study's `data` setting."""
    given = {name: revealed(text) for name, text in rows.items() if text}
    if given and "://" not in revealed(place):
        raise SegmentryError(f"--{min(given)} goes with a database's URL, such as sqlite:///shop.db.")
    return {"url": revealed(place), **given} if given else revealed(place)


@app.command()
def init(
    path: Table,
    out: Annotated[Path, Option("--out", "--config", help="The config file to write.")] = Path("config.yaml"),
    overrides: Overrides = None,
) -> None:
    """Write a commented config for a table."""
    from segmentry.cli.starter import write_starter

    if ":/" in revealed(str(path)):
        raise SegmentryError("init reads a local table. For a database or a bucket, see docs/sources.md.")
    write_starter(path, out, overrides or [])
    print(f"Wrote {out}. Look it over, then: segmentry run --config {out}")


@app.command()
def score(
    model: ModelPath,
    file: Annotated[
        str, Argument(help="A table or a folder of its parts, here or at s3://; or a database's URL.")
    ],
    out: Annotated[
        Path | None, Option(help="The file to write: CSV, TSV, Parquet, xlsx or JSON Lines.")
    ] = None,
    to: Annotated[str | None, Option(metavar="URL", help="A database to write to, instead of --out.")] = None,
    table: Annotated[
        str | None, Option(help="With --to, the table to write; otherwise the one to score.")
    ] = None,
    query: Query = None,
    as_of: AsOf = None,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="read.KEY=VALUE", help="How to read the file.")
    ] = None,
    accept: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A feature that is right, though unlike the fit's; or `span`."),
    ] = None,
    join: Annotated[
        list[str] | None, Option(metavar="TABLE=FILE", help="A newer file for a table that the model joins.")
    ] = None,
    force: Force = False,
) -> None:
    """Assign new rows with a published model."""
    from segmentry.cli.remote_scoring import local_input, local_output
    from segmentry.cli.score import score_file
    from segmentry.cli.status import showing_progress
    from segmentry.config.load import load_study, with_overrides
    from segmentry.model.model import load_model

    settings = with_overrides({}, overrides or [])
    if settings.keys() - {"read"}:
        raise SegmentryError("The model fixes every setting but read.*. For the date, use --as-of.")
    read_from, written_to = (table, None) if out and not to else (None, table)
    data = _data(file, table=read_from, query=query)
    published, study = load_model(model), load_study({**settings, "data": data})
    with showing_progress(), local_output(out, to, written_to) as target, local_input(study) as source:
        rows = score_file(
            published, source, target, study.read, as_of and as_of.date(), accept or (), force, join or ()
        )
    print(f"Assigned {counted(rows, 'row')}: {out or table}")


@app.command()
def export(
    version: Annotated[Path, Argument(help="A version's folder, such as results/shop/latest.")],
    out: Annotated[Path, Option(help="The file to write: CSV, xlsx, TSV, Parquet or JSON Lines.")],
    columns: Annotated[
        list[str] | None, Option("--column", metavar="NAME", help="A column of the data to add. Repeatable.")
    ] = None,
    segments: Annotated[
        list[str] | None, Option("--segment", help="Only this segment, by number or name. Repeatable.")
    ] = None,
    moved: Annotated[bool, Option("--moved", help="Only those whose segment has changed.")] = False,
    new: Annotated[bool, Option("--new", help="Only those who are new; with --moved, both kinds.")] = False,
    was: Annotated[
        list[str] | None, Option(metavar="SEGMENT", help="Only those who were in this segment. Repeatable.")
    ] = None,
    data: Annotated[
        Path | None, Option(help="For --column: the drop's file or folder, if it has moved.")
    ] = None,
    previous: Annotated[
        Path | None, Option(help="The version to compare with.  [default: the previous drop's]")
    ] = None,
    force: Force = False,
) -> None:
    """Write a list for a CRM: who is in which segment, and who has moved."""
    from segmentry.cli.status import showing_progress
    from segmentry.handoff.crm_list import CrmList

    found = CrmList(
        version,
        columns=columns or (),
        segments=segments or (),
        moved=moved,
        new=new,
        was=was or (),
        data=data,
        previous=previous,
    )
    with showing_progress():
        rows = found.write(out, force)
    print(f"Listed {counted(rows, 'row')}: {out}", *found.notes, *found.cautions, sep="\n")


@app.command()
def sql(
    model: ModelPath,
    dialect: Annotated[
        str, Option(help="duckdb, postgres, sqlite, mariadb or spark; or, untested, another of SQLGlot's.")
    ] = "duckdb",
    table: Annotated[
        str | None, Option(help="TABLE or SCHEMA.TABLE.  [default: customers, or orders for order lines]")
    ] = None,
    case: Annotated[
        Literal["exact", "upper", "lower"] | None,
        Option(help="How the database holds plain names.  [default: exact; upper for snowflake and oracle]"),
    ] = None,
    as_of: AsOf = None,
) -> None:
    """Print a published model as SQL."""
    from segmentry.export.sql import model_sql
    from segmentry.model.model import load_model

    print(model_sql(load_model(model), dialect, table, as_of and as_of.date(), case), end="")


@app.command()
def verify(folder: Results) -> None:
    """Check published versions against their manifests."""
    from segmentry.versions import upkeep

    versions, problems = upkeep.verify(folder)
    print(
        *problems,
        f"Checked {counted(versions, 'version')}: "
        f"{counted(len(problems), 'problem') if problems else 'all intact'}.",
        sep="\n",
    )
    raise typer.Exit(bool(problems))


@app.command()
def withdraw(version: Annotated[Path, Argument(help="The folder of a published version.")]) -> None:
    """Take back a version whose data were a mistake, so that nothing inherits from it."""
    from segmentry.versions import upkeep

    withdrawn, history = upkeep.withdraw(version)
    print(
        f"Withdrew version {withdrawn.version} of {withdrawn.study}/{withdrawn.drop}. "
        f"Its file is passed over until it changes."
    )
    if resting := [setback.drop for setback in history.staleness()]:
        print(f"Run again to compute {listed(resting)}, and any later drop, without it.")


@app.command()
def prune(
    folder: Results,
    old_versions: Annotated[
        bool, Option("--old-versions", help="Also remove versions that were replaced.")
    ] = False,
) -> None:
    """Free disk by removing intermediate files."""
    from segmentry.versions import upkeep

    freed, versions = upkeep.prune(folder, old_versions)
    print(f"Freed {freed / 1e6:,.1f} MB and removed {counted(versions, 'version')}.")


def main() -> None:
    hide_urls()
    try:
        app(prog_name="segmentry")
    except (SegmentryError, OSError) as error:
        sys.exit("\n".join(f"Error: {line}" for line in str(error).splitlines()))
