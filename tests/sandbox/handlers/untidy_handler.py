"""A warm-up that leaves a file open, and a cache at a path that it remembers."""

import os
from pathlib import Path

from plain_handler import Session  # noqa: F401

CACHE = Path.home() / "cache"
LEFT_OPEN = os.open(Path.home() / "log", os.O_RDWR | os.O_CREAT)


def warm_up():
    CACHE.write_text("from the warm-up")
