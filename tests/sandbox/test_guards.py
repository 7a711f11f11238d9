"""Each forbidden thing works for trusted code and fails for confined code.

Every target is a file, a process or a loopback server that the test itself sets up.
"""

import os
import socket
import subprocess
import sys
import textwrap
from contextlib import ExitStack

import pytest

from grader.sandbox.launcher import SandboxFault

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

PRELUDE = """
import ctypes, fcntl, os, resource, signal, socket, subprocess
libc = ctypes.CDLL(None, use_errno=True)
def checked(value):
    if value == -1:
        raise OSError(ctypes.get_errno(), "refused")
    return value
"""

ATTEMPTS = {
    "read a file": "open(secret).read()",
    "list a folder": "os.listdir(folder)",
    "read through /proc/self/root": "open('/proc/self/root' + secret).read()",
    "read through a symbolic link": "os.symlink(secret, 'link'); open('link').read()",
    "read through a hard link": "os.link(secret, 'link'); open('link').read()",
    "read another's environment": "open(f'/proc/{victim}/environ').read()",
    "read another's command line": "open(f'/proc/{victim}/cmdline').read()",
    "open another's memory": "open(f'/proc/{victim}/mem', 'rb').close()",
    "append": "open(secret, 'a').write('x')",
    "create": "open(folder + '/new', 'w').close()",
    "make a folder": "os.mkdir(folder + '/new')",
    "delete": "os.unlink(secret)",
    "move": "os.rename(secret, 'mine')",
    "truncate": "os.truncate(secret, 0)",
    "truncate a library on opening": "os.open(library, os.O_RDONLY | os.O_TRUNC)",
    "truncate with no access mode": "os.open(secret, os.O_ACCMODE | os.O_TRUNC)",
    "write to a library": "open(library, 'a').write('x')",
    "chmod": "os.chmod(secret, 0o777)",
    "chmod an open library": "os.fchmod(os.open(library, os.O_RDONLY), 0o777)",
    "chown": "os.chown(secret, os.getuid(), os.getgid())",
    "utime": "os.utime(secret, (0, 0))",
    "xattr": "os.setxattr(secret, 'user.note', b'x')",
    "lock a library": "fcntl.flock(os.open(library, os.O_RDONLY), fcntl.LOCK_EX)",
    "lease a library": "fcntl.fcntl(os.open(library, os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    "tcp": "socket.socket().connect(('127.0.0.1', tcp_port))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
    "unix socket": "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', unix_address)",
    "redirect a pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', unix_address)",
    "signal": "os.kill(victim, signal.SIGTERM)",
    "signal a thread": "checked(libc.tgkill(victim, victim, signal.SIGTERM))",
    "signal its server": "os.kill(os.getppid(), 0)",
    "aim SIGIO": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim)",
    "ptrace": "checked(libc.ptrace(0x4206, victim, None, None))",
    "prlimit": "resource.prlimit(victim, resource.RLIMIT_NOFILE, (5, 5))",
    "priority": "os.setpriority(os.PRIO_PROCESS, victim, 19)",
    "affinity": "os.sched_setaffinity(victim, os.sched_getaffinity(0))",
    "shared memory": "libc.shmctl(checked(libc.shmget(0, 4096, 0o600)), 0, None)",
    "message queue": "libc.msgctl(checked(libc.msgget(0, 0o600)), 0, None)",
    "semaphore": "libc.semctl(checked(libc.semget(0, 1, 0o600)), 0, 0)",
    "memory past the cap": "os.memfd_create('hoard')",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run(['true'])",
    "survive its server": "checked(libc.prctl(1, ctypes.c_ulong(0)))",
    "close a folder": "os.mkdir('closed', 0o300); os.rmdir('closed')",
}

# It lets any process trace it, as a distribution may otherwise allow only ancestors to.
VICTIM = "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(flush=True); input()"


@pytest.fixture
def libraries(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "library.py").write_text("value = 1")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.fixture
def targets(tmp_path, libraries):
    (tmp_path / "solution.py").write_text("answer = 42")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        unix.bind("")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        victim = stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", VICTIM], **pipes))
        stack.callback(victim.kill)
        victim.stdout.readline()
        yield {
            "folder": str(tmp_path),
            "secret": str(tmp_path / "solution.py"),
            "library": str(libraries / "library.py"),
            "victim": victim.pid,
            "tcp_port": tcp.getsockname()[1],
            "udp_port": udp.getsockname()[1],
            "unix_address": unix.getsockname(),
        }


@pytest.fixture
def succeeds(run):
    def attempt(launcher, code, **names):
        body = textwrap.indent(code, "    ")
        guarded = f"try:\n{body}\n    result = True\nexcept (OSError, ImportError):\n    result = False"
        with launcher.spawn() as child:
            return run(child, f"{PRELUDE}\nglobals().update({names})\n{guarded}")

    return attempt


@pytest.mark.parametrize("name", ATTEMPTS)
def test_a_forbidden_thing(launch, succeeds, targets, name):
    for handler in ("plain_handler", "first_landlock_handler"):
        assert not succeeds(launch(confined=True, handler=handler), ATTEMPTS[name], **targets)
    assert succeeds(launch(confined=False), ATTEMPTS[name], **targets)


@pytest.mark.parametrize("secret", ["course/solutions/w1.py", "grader/_course/solutions/w1.py", "key.json"])
def test_a_secret_among_the_libraries(launch, succeeds, libraries, secret):
    path = libraries / secret
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("answer = 42")
    (libraries / "alias").symlink_to(path)
    confined = launch(confined=True, hidden=[libraries / "course" / "solutions", libraries / "key.json"])
    assert succeeds(confined, "import library")
    for route in (path, libraries / "alias"):
        assert not succeeds(confined, f"open('{route}').read()")
        assert succeeds(launch(confined=False), f"open('{route}').read()")


def test_libraries_inside_a_hidden_folder_still_import(launch, succeeds, targets, tmp_path):
    confined = launch(confined=True, hidden=[tmp_path])
    assert succeeds(confined, "import library")
    assert not succeeds(confined, "open(secret).read()", **targets)


def test_a_checkout_on_the_path_is_not_a_library(launch, succeeds, tmp_path, monkeypatch):
    (tmp_path / "w1_solution.py").write_text("answer = 42")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert not succeeds(launch(confined=True), "import w1_solution")
    assert succeeds(launch(confined=False), "import w1_solution")


@pytest.mark.parametrize("confined", [True, False])
def test_another_students_scratch_folder(launch, run, succeeds, confined):
    launcher = launch(confined=confined)
    other = launcher.spawn()
    path = run(other, "import os; open('w1.py', 'w').close(); result = os.path.abspath('w1.py')")
    assert succeeds(launcher, f"open('{path}').read()") is not confined


def test_only_the_child_that_is_asked_for_as_trusted_is_unconfined(launch, run, targets):
    launcher = launch(confined=True)
    reads = f"try: result = bool(open({targets['secret']!r}).read())\nexcept PermissionError: result = False"
    assert [run(launcher.spawn(trusted), reads) for trusted in (False, True, False)] == [False, True, False]


def test_a_child_may_signal_itself_but_not_kill_itself(launch, succeeds):
    launcher = launch(confined=True)
    assert succeeds(launcher, "os.kill(os.getpid(), signal.SIGCONT); signal.raise_signal(signal.SIGCONT)")
    assert not succeeds(launcher, "os.kill(os.getpid(), signal.SIGKILL)")


def test_no_capability_is_left(launch, run):
    child = launch(confined=True).spawn()
    status = run(child, "result = dict(line.split(':', 1) for line in open('/proc/self/status'))")
    assert [int(status[name], 16) for name in ("CapEff", "CapPrm", "CapInh", "CapAmb")] == [0] * 4


def test_a_thread_that_would_escape_stops_the_child(launch):
    with pytest.raises(SandboxFault, match="thread"):
        launch(confined=True, handler="threading_handler").spawn()


def test_what_the_warm_up_left_is_not_shared(launch, run):
    launcher = launch(confined=True, handler="untidy_handler")
    start = "import os; from untidy_handler import CACHE, LEFT_OPEN\n"
    first = launcher.spawn()
    assert (
        run(first, start + "os.write(LEFT_OPEN, b'x'); CACHE.write_text('s01'); result = CACHE.read_text()")
        == "s01"
    )
    seen = run(launcher.spawn(), start + "result = os.pread(LEFT_OPEN, 9, 0), CACHE.read_text()")
    assert seen == (b"", "from the warm-up")


def test_ordinary_code_is_not_hindered(launch, succeeds):
    code = """
import asyncio, concurrent.futures, decimal, pathlib, shutil, sqlite3, tempfile, time
with tempfile.TemporaryDirectory() as folder:
    pathlib.Path(folder, "a").write_text("text")
    shutil.copyfile(f"{folder}/a", "b")
    os.replace("b", "c")
asyncio.run(asyncio.sleep(0))
assert concurrent.futures.ThreadPoolExecutor().submit(abs, -1).result() == 1
rung = []
signal.signal(signal.SIGPROF, lambda *_: rung.append(1))
signal.setitimer(signal.ITIMER_PROF, 0.01)
while not rung: pass
"""
    assert succeeds(launch(confined=True), code)
