"""Typed records that travel between steps as JSON."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Deferred schemas keep a step from paying for the records that it never touches.
    model_config = ConfigDict(
        frozen=True, defer_build=True, arbitrary_types_allowed=True, ser_json_inf_nan="constants"
    )

    def save(self, path: Path) -> None:
        arrays: list[Any] = []
        path.write_text(self.model_dump_json(context=arrays), encoding="utf-8")
        if arrays:
            import numpy as np  # here, since the planner's records have no arrays

            np.savez(path.with_suffix(".npz"), *arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = []
        if path.with_suffix(".npz").exists():
            import numpy as np

            with np.load(path.with_suffix(".npz")) as stored:
                arrays = list(stored.values())
        return cls.model_validate_json(path.read_bytes(), context=arrays)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)
