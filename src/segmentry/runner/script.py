"""The command line of a step, which follows from its entry in the chain."""

import json
import traceback
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from segmentry.common.errors import SegmentryError
from segmentry.steps.chain import CHAIN


@cache
def _parser() -> ArgumentParser:
    parser = ArgumentParser(description="Runs one step of Segmentry.", fromfile_prefix_chars="@")
    commands = parser.add_subparsers(dest="step", required=True)
    for name, step in CHAIN.items():
        command = commands.add_parser(name, allow_abbrev=False)
        for taken in step.takes:
            command.add_argument(
                f"--{taken}", type=Path, action="append", default=[], metavar="FILE", help="input"
            )
        for output in step.outputs:
            command.add_argument(f"--new_{output}", type=Path, required=True, metavar="FILE", help="output")
        for option, names in [("settings", step.settings), ("given", step.given)]:
            command.add_argument(
                f"--{option}", type=json.loads, default={}, metavar="JSON", help=", ".join(names)
            )
        command.add_argument("--threads", type=int, default=1)
    return parser


def run_script(arguments: Sequence[str]) -> tuple[str, str]:
    """The cause of its failure in a sentence, if it failed; and the details for its log."""
    options = vars(_parser().parse_args(arguments))
    name, step = options["step"], CHAIN[options["step"]]
    from segmentry.steps.on_disk import run_on_disk

    inputs = {taken: options[taken] for taken in step.takes}
    outputs = {output: options[f"new_{output}"] for output in step.outputs}
    try:
        run_on_disk(step, inputs, outputs, options["settings"], options["given"], options["threads"])
    except SegmentryError as error:
        return str(error), ""
    except (OSError, MemoryError) as error:
        cause = getattr(error, "strerror", None) or str(error) or "out of memory"
        return f"The {name} step stopped: {cause}.", traceback.format_exc()
    except Exception as error:
        return f"The {name} step failed unexpectedly ({type(error).__name__}).", traceback.format_exc()
    return "", ""
