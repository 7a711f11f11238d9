"""The one kind of error that is shown to a user as a message and not as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """Bad input or wrong use. The message names the cause and what to try."""


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns a failure to write this file or folder, such as on a full disk, into a message."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
