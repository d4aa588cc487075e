"""Typed records that travel between steps as JSON."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Deferred schemas keep a step from paying for the records that it never touches.
    model_config = ConfigDict(
        frozen=True, defer_build=True, arbitrary_types_allowed=True, ser_json_inf_nan="constants"
    )

    def save(self, path: Path) -> None:
        path.write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)
