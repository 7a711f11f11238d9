"""How much work a grading run does, and on how many cores."""

import os
from typing import Literal

FitMode = Literal["auto", "always"]


def workers(jobs: int | None) -> int:
    """As many as asked for, or else one for each core that this process may use."""
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
