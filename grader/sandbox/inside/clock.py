"""A limit on processor time that interrupts student code, so that its traceback names the line."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """The time limit was reached. It is no Exception, so a student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    if sys.platform == "win32":  # no such timer: the grader's own clock ends the process
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime(f"Your code was stopped after {seconds:g} seconds. Look for an endless loop.")

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def clock_stopped() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, left)
