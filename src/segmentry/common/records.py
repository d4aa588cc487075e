"""Typed records that travel between steps."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Stored as JSON. One with large arrays goes in an .npz file: the JSON first, and then the arrays."""

    # Deferred schemas keep a step from paying for the records that it never touches.
    model_config = ConfigDict(
        frozen=True, defer_build=True, arbitrary_types_allowed=True, ser_json_inf_nan="constants"
    )

    def save(self, path: Path) -> None:
        arrays: list[Any] = []
        text = self.model_dump_json(context=arrays).encode()
        if path.suffix != ".npz":
            assert not arrays, f"{type(self).__name__} has arrays, so its file must be an .npz"
            path.write_bytes(text)
            return
        import numpy as np  # here, since the planner's records have no arrays

        with path.open("wb") as file:
            np.savez(file, np.frombuffer(text, np.uint8), *arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        if path.suffix != ".npz":
            return cls.model_validate_json(path.read_bytes())
        import numpy as np

        with np.load(path) as stored:
            text, *arrays = stored.values()
        return cls.model_validate_json(text.tobytes(), context=arrays)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)
