"""Other users and other kernels than the one that runs the tests."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from grader.errors import UserError
from grader.sandbox.confinement import confinement_problem
from grader.sandbox.launcher import Launcher

pytestmark = pytest.mark.skipif(confinement_problem() is not None, reason="this machine cannot confine")

HERE = Path(__file__).parent
PLAIN_USER = {"user": 60_999, "group": 60_999, "extra_groups": []}
SEARCH_PATH = os.pathsep.join(map(str, [HERE / "handlers", HERE.parents[1], *site.getsitepackages()]))

# From here on, this process and its children see a kernel without Landlock.
WITHOUT = """
import errno, pyseccomp
kernel = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
kernel.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
kernel.load()
"""
LAUNCH = """
import json, pathlib, sys
from grader.errors import UserError
from grader.sandbox.launcher import Launcher
secret, disposable = pathlib.Path(sys.argv[1]), sys.argv[2] == "True"
code = f'''
import decimal, os, socket
def works(action):
    try:
        return action() is not None
    except OSError:
        return False
result = os.getuid() != 0, [works(lambda: open(name, "a")) for name in ("mine", "{secret}")]
result += works(lambda: open("{secret}")), works(socket.socket)
'''
options = {"hidden": [secret], "disposable_machine": disposable, "handler": "plain_handler"}
try:
    with Launcher(confined=True, **options) as launcher:
        print(json.dumps(launcher.spawn().exchange(code.encode(), 60).decode()))
except UserError as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture
def anyones_python():
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    check = ["-c", "import typing, grader, pytest; typing.Self"]
    for python in (sys.executable, "/usr/bin/python3"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.check_call([python, *check], env={"PYTHONPATH": SEARCH_PATH}, cwd="/", **PLAIN_USER)
            return python
    pytest.skip("no Python here can be run by a plain user")


def without_landlock(python, secret, disposable):
    command = [python, "-B", "-c", WITHOUT + LAUNCH, secret, str(disposable)]
    return json.loads(subprocess.check_output(command, env={"PYTHONPATH": SEARCH_PATH}, cwd="/"))


def test_the_guards_hold_for_a_plain_user(anyones_python, open_folder):
    environment = {"PYTHONPATH": SEARCH_PATH, "TMPDIR": open_folder, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = ["-q", "-p", "no:cacheprovider", f"--confcutdir={HERE}"]
    command = [anyones_python, "-m", "pytest", *options, HERE / "test_guards.py", HERE / "test_limits.py"]
    done = subprocess.run(command, env=environment, cwd=open_folder, capture_output=True, **PLAIN_USER)
    assert done.returncode == 0, done.stdout.decode()
    assert b"skipped" not in done.stdout


def test_without_landlock_it_refuses_and_names_the_flag(tmp_path):
    refusal = without_landlock(sys.executable, tmp_path / "key", disposable=False)
    assert "Landlock is not available" in refusal
    assert "--trust-code" in refusal


def test_a_disposable_machine_does_without_landlock_once_secrets_are_closed(anyones_python, open_folder):
    secret = open_folder / "key"
    secret.write_text("answer = 42")
    secret.chmod(0o644)
    assert f"any user can read {secret}" in without_landlock(anyones_python, secret, disposable=True)
    secret.chmod(0o640)
    assert without_landlock(anyones_python, secret, disposable=True) == "(True, [True, False], False, False)"


def test_without_landlock_a_first_run_refuses_an_output_folder_that_is_open(open_folder):
    if os.geteuid() != 0:
        pytest.skip("only root can do without Landlock")
    (open_folder / "class" / "s01").mkdir(parents=True)
    (open_folder / "class").chmod(0o700)
    (open_folder / "class" / "s01" / "w1.py").write_text("answer = 1")
    no_secrets = "from grader.course.folders import CourseFolders\nCourseFolders.secrets = []\n"
    code = WITHOUT + no_secrets + "from grader.cli.main import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-c", code, "run", "class", "--out", "out", "--only", "W1"],
        env=os.environ | {"TADPOLE_DISPOSABLE_MACHINE": "1"},
        cwd=open_folder,
        umask=0o022,
        capture_output=True,
        text=True,
    )
    assert f"any user can read {open_folder / 'out'}" in done.stderr


def test_an_installed_package_hides_the_course_that_it_carries(tmp_path):
    package = tmp_path / "site-packages" / "grader"
    shutil.copytree(HERE.parents[1] / "grader", package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "_course").mkdir(exist_ok=True)
    (package / "_course" / "w1.py").write_text("answer = 42")
    script = """
import sys
from grader.sandbox.launcher import ChildDied, Launcher
with Launcher(confined=sys.argv[1] == "True", handler="plain_handler") as launcher:
    child = launcher.spawn()
    child.exchange(b"import grader.errors", 60)
    try:
        print(child.exchange(b"from grader._course.w1 import answer as result", 60).decode())
    except ChildDied as failure:
        print(failure.output.splitlines()[-1])
"""

    def outcome(confined):
        command = [sys.executable, "-c", script, str(confined)]
        return subprocess.check_output(command, env={"PYTHONPATH": HERE / "handlers"}, cwd=package.parent)

    assert outcome(confined=False) == b"42\n"
    assert outcome(confined=True).startswith(b"PermissionError")


def test_other_systems_are_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match="(?s)needs Linux.*grade container.*--trust-code"):
        Launcher(confined=True)
