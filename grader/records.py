"""The base of everything that is read from disk or from the sandbox: validated, plain data."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Deferred, so that a command pays only for the schemas that it uses.
    model_config = ConfigDict(extra="forbid", defer_build=True, ser_json_inf_nan="strings")


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """After a kill or on a full disk, `path` holds its old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
