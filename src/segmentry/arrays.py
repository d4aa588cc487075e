"""NumPy arrays as fields of records."""

import base64
import io
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator


def _pack(array: NDArray[Any]) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(buffer.getbuffer()).decode("ascii")


def _unpack(value: object) -> Any:
    return np.load(io.BytesIO(base64.b64decode(value))) if isinstance(value, str) else np.asarray(value)


# Compact, for the large arrays that pass between steps.
Array = Annotated[NDArray[Any], PlainValidator(_unpack), PlainSerializer(_pack, when_used="json")]
# Nested lists that a person can read, for what a published model holds.
Listed = Annotated[
    NDArray[Any],
    PlainValidator(lambda value: np.asarray(value)),
    PlainSerializer(lambda array: array.tolist(), when_used="json"),
]
