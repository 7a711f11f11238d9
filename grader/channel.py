"""Length-prefixed messages over a pair of pipes."""

import struct
from typing import IO

_LENGTH = struct.Struct("!Q")


class MessageTooLarge(Exception):
    """The announced length is past the cap, so nothing was read."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes], cap: int) -> bytes:
    """Raises EOFError when the other end closes first."""
    (length,) = _LENGTH.unpack(_read(pipe, _LENGTH.size))
    if length > cap:
        raise MessageTooLarge
    return _read(pipe, length)


def _read(pipe: IO[bytes], length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data
