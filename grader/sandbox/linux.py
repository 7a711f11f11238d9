"""Requests to Linux for which Python has no function."""

import ctypes
import os
import signal

_libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_INSTRUCTION_SIZE = 8  # bytes, in a filter
_CAPABILITY_VERSION_3 = 0x20080522


def die_with_parent() -> None:
    _check(_libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)))


def drop_capabilities() -> None:
    this_process = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    empty_sets = (ctypes.c_uint32 * 6)()
    _check(_libc.capset(this_process, empty_sets))


class _Filter(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def load_syscall_filter(program: bytes) -> None:
    """Loads a filter that libseccomp has compiled. The process must have given up gaining privileges."""
    described = _Filter(len(program) // _INSTRUCTION_SIZE, program)
    _check(_libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(described)))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
