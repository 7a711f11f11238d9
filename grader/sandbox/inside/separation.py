"""Separates a freshly forked child from its server and its siblings, before it reads any request."""

import os
import resource
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from grader.sandbox.limits import Limits
from grader.sandbox.startup import home_variables


def movable_home() -> int:
    """Names the server's home by a descriptor, which each child then points to a home of its own.

    PyTensor and Numba fix the paths of their caches on import, which is before the fork.
    """
    home = os.open(Path.home(), os.O_PATH)
    os.environ.update(home_variables(Path(f"/proc/self/fd/{home}")))
    return home


def separate(scratch: Path, home: int, limits: Limits, keep: Collection[int]) -> None:
    os.setsid()
    _disown_descriptors(keep={0, 1, 2, home, *keep})
    _move_home(home, scratch / "home")
    os.chdir(scratch / "work")
    _apply(limits)
    with suppress(OSError):  # if the machine runs out of memory, this goes before the grader does
        Path("/proc/self/oom_score_adj").write_text("1000")


def _disown_descriptors(keep: Collection[int]) -> None:
    """Points the files that the warm-up left open at /dev/null, or all children would share them.

    They are not closed, because Python objects still hold their numbers.
    """
    null = os.open(os.devnull, os.O_RDWR)
    for entry in list(Path("/proc/self/fd").iterdir()):
        if int(entry.name) not in {null, *keep} and entry.is_symlink():
            os.dup2(null, int(entry.name), inheritable=False)
    os.close(null)


def _move_home(home: int, folder: Path) -> None:
    shutil.copytree(Path.home(), folder, dirs_exist_ok=True)  # with whatever the warm-up compiled
    opened = os.open(folder, os.O_PATH)
    os.dup2(opened, home, inheritable=False)
    os.close(opened)
    os.environ.update(home_variables(folder))
    tempfile.tempdir = None


def _apply(limits: Limits) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, in_use + limits.memory),
        (resource.RLIMIT_FSIZE, limits.file_size),
        (resource.RLIMIT_NOFILE, limits.open_files),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_SIGPENDING, 1024),  # the queue is shared by all of a user's processes
    ):
        _, ceiling = resource.getrlimit(kind)
        cap = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (cap, cap))
