"""Parts a freshly forked child from its server, before it reads any request."""

import ctypes
import os
import signal
import tempfile
from pathlib import Path

from grader.sandbox.startup import Setup, home_variables

_PR_SET_PDEATHSIG = 1


def settle(setup: Setup, scratch: Path, server: int) -> None:
    os.setsid()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != server:
        raise SystemExit(1)
    os.chdir(scratch / "work")
    os.environ.update(home_variables(scratch / "home"))
    tempfile.tempdir = None
