"""NumPy arrays as fields of records: numbers only, stored in JSON as base64."""

from typing import Annotated, Any

import numpy as np
from pybase64 import b64decode_as_bytearray, b64encode_as_string
from pydantic import PlainSerializer, PlainValidator

_DTYPES = {"|b1", "|u1", "<i4", "<i8", "<f2", "<f4", "<f8"}


def _decode(value: Any) -> np.ndarray:
    if isinstance(value, np.ndarray):
        return value
    try:
        if value["dtype"] not in _DTYPES:
            raise ValueError(f"arrays of type {value['dtype']!r} are not accepted")
        return np.frombuffer(b64decode_as_bytearray(value["data"], validate=True), value["dtype"]).reshape(
            value["shape"]
        )
    except (TypeError, KeyError, OverflowError) as error:
        raise ValueError("not an array") from error


def _encode(array: np.ndarray) -> dict[str, Any]:
    return {
        "dtype": array.dtype.str,
        "shape": array.shape,
        "data": b64encode_as_string(array.tobytes()),
    }


Array = Annotated[np.ndarray, PlainValidator(_decode), PlainSerializer(_encode, when_used="json")]
