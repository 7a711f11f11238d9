"""How much work a grading run does, and how it uses the cores and the memory."""

import ctypes
import os
import sys
from typing import Literal

FitMode = Literal["auto", "always"]
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def workers(jobs: int | None) -> int:
    """As many as asked for, or else one for each core that this process may use."""
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def release_freed_arrays() -> None:
    """Stops glibc from keeping freed arrays of up to 32 MB, which adds a third to a large model's memory."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        mallopt(_M_TRIM_THRESHOLD, 16 << 20)
