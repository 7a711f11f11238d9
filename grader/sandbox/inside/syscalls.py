"""The system calls that confined code may make. Any other fails, so a new kernel opens no new door.

Landlock is relied on for paths alone, as its first version has them. All else is refused here.
"""

import errno
import fcntl
import os
import signal
import socket
import tempfile
import termios
from collections.abc import Iterator

from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arch, Arg, SyscallFilter, resolve_syscall

from grader.sandbox.linux import load_syscall_filter

_HARMLESS = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    close close_range dup dup2 dup3 pipe pipe2 eventfd eventfd2 fsync fdatasync ftruncate
    sendto recvfrom shutdown getsockname getpeername getsockopt
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir rename renameat renameat2 unlink unlinkat rmdir
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    brk mmap munmap mremap mprotect madvise msync membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    setitimer getitimer alarm pause nanosleep clock_nanosleep restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom sysinfo uname
    getpid gettid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    wait4 waitid exit exit_group
"""

# These would fail anyway, but "not permitted" tells a student more than "not implemented".
_FORBIDDEN = """
    socket fork vfork execve execveat ptrace setpriority setrlimit truncate
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat
    link linkat symlink symlinkat mknod mknodat
"""

_SIGNALLING = {"kill": 1, "tgkill": 2}  # with the place of the signal among the arguments
_CLONE_THREAD = 0x10000 | 0x400  # with CLONE_FILES: one table of open files for the grader to watch
_CLONE_NAMESPACES = 0x7E020000
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_OWNER = 0o700


class SyscallRules:
    """The rules are compiled once, in the server, since that takes longer than most requests."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            _rules().export_bpf(file)
            file.seek(0)
            self._program = file.read()

    def enter(self) -> None:
        # Only this filter needs the process's id. A call must pass both, so it can signal no other process.
        signals = SyscallFilter(ALLOW)
        for name in _SIGNALLING:
            signals.add_rule(ERRNO(errno.ENOSYS), name, Arg(0, NE, os.getpid()))
        signals.load()
        load_syscall_filter(self._program)


def _rules() -> SyscallFilter:
    # C libraries answer ENOSYS by trying an older call, such as clone for clone3, whose flags we can see.
    rules = SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, name: str, *conditions: Arg) -> None:
        if resolve_syscall(Arch.NATIVE, name) >= 0:  # not every processor has every call
            rules.add_rule(action, name, *conditions)

    for name in _HARMLESS.split():
        add(ALLOW, name)
    for name, *conditions in _conditional():
        add(ALLOW, name, *conditions)
    for name in _FORBIDDEN.split():
        add(ERRNO(errno.EPERM), name)
    add(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    return rules


def _conditional() -> Iterator[tuple]:
    # Threads, but no processes: so nothing can outlive its turn or multiply its memory.
    yield "clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD)

    # SIGKILL is left out, as it would pass for the machine's fault.
    for number in set(range(signal.SIGRTMIN)) - {signal.SIGKILL}:
        for name, place in _SIGNALLING.items():
            yield name, Arg(place, EQ, number)

    # Before its third version, Landlock lets a file be emptied by opening it to read with O_TRUNC.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR)

    # No folder that the grader could not measure or remove.
    yield "mkdir", Arg(1, MASKED_EQ, _OWNER, _OWNER)
    yield "mkdirat", Arg(2, MASKED_EQ, _OWNER, _OWNER)
    yield "umask", Arg(0, MASKED_EQ, _OWNER, 0)

    # No locks or leases, which other children would feel, and no F_SETOWN, which aims signals.
    for command in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        yield "fcntl", Arg(1, EQ, getattr(fcntl, command))
    for request in ("FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD", "TCGETS", "TIOCGWINSZ"):
        yield "ioctl", Arg(1, EQ, getattr(termios, request))

    # asyncio needs a pair. Unlike a datagram socket, a stream cannot be sent elsewhere.
    yield "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    yield "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)  # reading its own limits
    yield "prctl", Arg(0, EQ, _PR_SET_NAME)
    yield "prctl", Arg(0, EQ, _PR_GET_NAME)
