"""NumPy arrays as fields of records: numbers only, stored in JSON as base64."""

import base64
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

_DTYPES = {"|b1", "|u1", "<i4", "<i8", "<f2", "<f4", "<f8"}


def _decode(value: Any) -> np.ndarray:
    if isinstance(value, np.ndarray):
        return value
    try:
        if value["dtype"] not in _DTYPES:
            raise ValueError(f"arrays of type {value['dtype']!r} are not accepted")
        return np.frombuffer(bytearray(base64.b64decode(value["data"])), value["dtype"]).reshape(
            value["shape"]
        )
    except (TypeError, KeyError, OverflowError) as error:
        raise ValueError("not an array") from error


def _encode(array: np.ndarray) -> dict[str, Any]:
    return {
        "dtype": array.dtype.str,
        "shape": array.shape,
        "data": base64.b64encode(array.tobytes()).decode(),
    }


Array = Annotated[np.ndarray, PlainValidator(_decode), PlainSerializer(_encode, when_used="json")]
