"""Tells whether this machine can confine student code, and what to do if it cannot."""

import os
import shlex
import stat
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def confinement_problem(*, disposable_machine: bool = False, hidden: Sequence[Path] = ()) -> str | None:
    """Returns why no confinement can be had here, or None if it can.

    On a disposable machine, root may do without Landlock, by running the code as an unused user.
    """
    if sys.platform != "linux":
        return "confinement needs Linux"
    if not Path("/proc/self/fd").is_dir():
        return "/proc is not mounted"
    if problem := _seccomp_problem():
        return problem
    if has_landlock():
        return None
    if not disposable_machine or os.geteuid() != 0:
        return "Landlock is not available (it needs Linux 5.13 or later, and a container must allow it)"
    for path in hidden:
        if _open_to_others(path.resolve()):
            return f"Landlock is not available, and any user can read {path} (close it with chmod o-rwx)"
    return None


def container_command() -> str:
    """Returns the command that does in a container what `grade run` was asked to do here."""
    words = ["grade", "container", *(sys.argv[2:] if sys.argv[1:2] == ["run"] else ["CLASS", "--out", "OUT"])]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def has_landlock() -> bool:
    import ctypes

    import landlock

    ctypes.set_errno(0)  # the library takes an error left by any earlier call for its own
    try:
        return landlock.landlock_abi_version() >= 1
    except (OSError, ValueError):  # ValueError: wording its error, it met an unusual kernel name
        return False


def _seccomp_problem() -> str | None:
    try:
        import pyseccomp
    except (RuntimeError, OSError):
        return "the system library libseccomp is missing (install libseccomp2, or libseccomp)"
    return None if pyseccomp.get_api() >= 2 else "the kernel or the container does not allow seccomp filters"


def _open_to_others(path: Path) -> bool:
    return (
        path.exists()
        and all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
        and bool(path.stat().st_mode & (stat.S_IROTH | stat.S_IXOTH))
    )
