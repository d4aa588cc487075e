"""Settings from YAML and from the command line, with mistakes worded for people."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.config.preparing import DatabaseSource
from segmentry.config.study import Study

STUDY_NAME = re.compile(r"\w[\w.-]{0,79}")
_PLAIN = re.compile(r"0|-?[1-9]\d*")
TOP_LEVEL = ("studies", "results", "only")


class _Loader(yaml.SafeLoader):
    """Leaves `No` and `Off` as the words that they are in data; pydantic still takes them for booleans."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value if isinstance(key.value, str)]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise yaml.MarkedYAMLError(problem=f"'{twice}' is set twice", problem_mark=node.start_mark)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:bool", lambda _, node: node.value)
# Likewise `007`, which YAML would read as octal; pydantic takes the text for a number where it wants one.
_Loader.add_constructor(
    "tag:yaml.org,2002:int", lambda _, node: int(node.value) if _PLAIN.fullmatch(node.value) else node.value
)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        found = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise SegmentryError(f"{path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", near line {mark.line + 1}" if mark else ""
        raise SegmentryError(
            f"{path.name}{where}: {getattr(error, 'problem', None) or 'this is not YAML'}."
        ) from None
    if not isinstance(found, dict):
        raise SegmentryError(f"{path.name} holds no settings. Start it with `studies:`.")
    return found


def load_studies(config: Mapping[str, Any], overrides: Iterable[str] = ()) -> dict[str, Study]:
    for key in config:
        if key not in TOP_LEVEL:
            raise SegmentryError(f"Unknown setting '{key}'. {nearest_hint(str(key), TOP_LEVEL)}")
    listed = config.get("studies")
    if not listed or not isinstance(listed, Mapping):
        raise SegmentryError("The config names no study. List them under `studies:`, each with its `data`.")
    studies, mistakes = {}, []
    for name, settings in ((str(name), settings) for name, settings in listed.items()):
        if not STUDY_NAME.fullmatch(name) or name.startswith("_") or name == "index.html":
            mistakes.append(f"'{name}' cannot name a study's folder. Use letters, digits, - and _.")
        settings = with_overrides(settings or {}, overrides)
        try:
            study = load_study(settings, f"{name}: ")
            studies[name] = study if study.data else study.model_copy(update={"data": f"data/{name}"})
        except SegmentryError as mistake:
            mistakes.append(str(mistake))
    if mistakes:
        raise SegmentryError("\n".join(mistakes))
    return studies


def load_study(settings: Study | Mapping[str, Any] | None, prefix: str = "") -> Study:
    try:
        return Study.model_validate(_without_empty(settings or {}))
    except ValidationError as error:
        raise SegmentryError(prefix + _explain(error.errors())) from None


def with_overrides(settings: Any, overrides: Iterable[str]) -> Any:
    """After assignments such as `fit.k=4`."""
    settings = deepcopy(settings)
    for override in overrides:
        path, equals, text = override.partition("=")
        if not equals:
            raise SegmentryError(
                f"--set takes a setting and its value, such as fit.k=4, and got {_shown(override)}."
            )
        *sections, key = path.strip().split(".")
        target = settings
        for section in sections:
            if not isinstance(target.get(section), dict):
                target[section] = {}
            target = target[section]
        try:
            target[key] = yaml.load(text, _Loader) if text.strip() else text
        except yaml.YAMLError:
            target[key] = text
    return settings


def _without_empty(settings: Any) -> Any:
    """A section whose lines are all commented out arrives as None.

    So does the rest of a database's URL or query after a comma, where it lacks quotes, and that is a mistake.
    """
    if not isinstance(settings, Mapping) or "url" in settings:
        return settings
    return {key: _without_empty(value) for key, value in settings.items() if value is not None}


def _explain(errors: list[ErrorDetails]) -> str:
    error = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
    section, path = _follow(error["loc"])
    if error["type"] == "extra_forbidden" and section is DatabaseSource and error["input"] is None:
        # It may be the end of a password.
        return "A database has an unknown setting. Put its url and its query in quotes."
    if error["type"] == "extra_forbidden":
        return f"Unknown setting '{path}'. {nearest_hint(str(error['loc'][-1]), section.model_fields)}"
    if error["type"] == "value_error":
        return f"{path + ': ' if path else ''}{error['msg'].removeprefix('Value error, ')}."
    if error["type"] == "missing":
        return f"{path} is missing."
    wanted = [e["msg"].removeprefix("Input should be ") for e in errors if _follow(e["loc"])[1] == path]
    if error["type"] in ("model_type", "dict_type"):
        wanted = ["a section of `key: value` settings"]
    options = re.findall(r"'([^']+)'", error["msg"]) if error["type"] == "literal_error" else []
    hint = nearest_hint(error["input"], options) if len(options) > 1 and isinstance(error["input"], str) else ""
    expected = " or ".join(wanted).split(", unable")[0]
    return f"{path or 'A study'} should be {expected}, not {_shown(error['input'])}. {hint}".rstrip()


def _shown(value: object) -> str:
    """A URL may hold a password."""
    return "a URL" if "://" in repr(value) else repr(value)


def _follow(location: tuple[int | str, ...]) -> tuple[type[BaseModel], str]:
    """The innermost section on the way to an error, and the setting's dotted name."""
    section: type[BaseModel] = Study
    names = []
    for place, part in enumerate(location):
        if part == "<database>":
            section = DatabaseSource
        if isinstance(part, int) or part in ("<path>", "<database>", section.__name__):
            continue
        names.append(part)
        field = section.model_fields.get(part)
        if field and place < len(location) - 1:
            kinds = (field.annotation, *get_args(field.annotation))
            inner = next(
                (kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None
            )
            if not inner and location[place + 1] != "<database>":
                break
            section = inner or section
    return section, ".".join(names)
