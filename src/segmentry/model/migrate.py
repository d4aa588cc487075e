"""Models of earlier formats, brought up to the current one as they are loaded."""

from typing import Any

from segmentry.common.format_number import FORMAT


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format"] == 1:
        _from_format_1(stored)
    return stored | {"format": FORMAT}


def _from_format_1(stored: dict[str, Any]) -> None:
    recipe = stored["recipe"]
    recipe["repairs"] = recipe.pop("rules")
    stored["shaping"]["columns"]["order"] = {}
    parser = recipe["parser"]
    read = parser.pop("read")
    notation = {"decimal": read["decimal"], "day_first": read["day_first"]}
    parser["notations"] = {name: notation for name, kind in parser["types"].items() if kind != "category"}
    parser["coded"] = [name for name, axes in recipe["categories"].items() if axes.pop("numeric")]
