"""The table of settings in docs/configuration.md. Print it with `python -m segmentry.config.reference`."""

import json
from collections.abc import Iterator
from types import NoneType
from typing import Literal, get_args, get_origin

from segmentry.config.preparing import TransactionSettings
from segmentry.config.section import Section
from segmentry.config.study import Study


def _lines(section: type[Section], prefix: str) -> Iterator[str]:
    section.model_rebuild()
    for name, field in section.model_fields.items():
        kind = field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            yield from _lines(kind, f"{prefix}{name}.")
            continue
        default = "" if field.default in (None, "", [], {}) else f"`{json.dumps(field.default).strip(chr(34))}`"
        plain = get_args(kind)[0] if get_args(kind)[1:] == (NoneType,) else kind
        options = get_args(plain) if get_origin(plain) is Literal else ()
        choices = f" One of {', '.join(f'`{option}`' for option in options)}." if options else ""
        yield f"| `{prefix}{name}` | {default} | {' '.join((field.description or '').split())}{choices} |"
        if TransactionSettings in get_args(kind):
            yield from _lines(TransactionSettings, f"{prefix}{name}.")


def reference() -> str:
    return "\n".join(["| setting | default | meaning |", "|---|---|---|", *_lines(Study, "")])


if __name__ == "__main__":
    print(reference())
