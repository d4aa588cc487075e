"""NumPy arrays as fields of records."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _set_aside(array: NDArray[Any], info: SerializationInfo) -> int:
    aside: list[NDArray[Any]] = info.context  # type: ignore[assignment]
    aside.append(array)
    return len(aside) - 1


def _take_back(value: object, info: ValidationInfo) -> Any:
    return info.context[value] if info.context else np.asarray(value)


# For the large arrays that pass between steps. The JSON holds a place in a binary file beside it.
Array = Annotated[NDArray[Any], PlainValidator(_take_back), PlainSerializer(_set_aside, when_used="json")]
# Nested lists that a person can read, for what a published model holds.
Listed = Annotated[
    NDArray[Any],
    PlainValidator(lambda value: np.asarray(value)),
    PlainSerializer(lambda array: array.tolist(), when_used="json"),
]
