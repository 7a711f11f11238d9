import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli.main import main

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def _outside_any_ci(monkeypatch):
    for name in ("GITHUB_STEP_SUMMARY", "TADPOLE_COURSE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def grade():
    """Runs the command in this process, which spares the tests an import of Numba each."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def run():
    """Runs a program of this environment."""

    def run(*command, cwd=None, **variables):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()}
        return subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=900,
        )

    return run


@pytest.fixture(scope="session")
def _blank_handout(tmp_path_factory, grade):
    folder = tmp_path_factory.mktemp("blank") / "handout"
    assert grade("handout", folder, "--only", "W1,M1", "--course", REPOSITORY).exit_code == 0
    return folder


@pytest.fixture
def handout(_blank_handout, tmp_path, monkeypatch):
    """A student's copy of W1 and M1, as the current folder."""
    monkeypatch.chdir(shutil.copytree(_blank_handout, tmp_path / "handout"))
    return Path.cwd()


@pytest.fixture(scope="session")
def right_w1():
    return (REPOSITORY / "solutions/w1_tadpole_tanks.py").read_text()


@pytest.fixture(scope="session")
def slipped_w1(right_w1):
    """An analysis raises, which needs no sampling to mark."""
    slipped = right_w1.replace(
        "return expit(rng.normal(a_bar, sigma_tank))", "return expit(rng.normal(a_bat))"
    )
    assert slipped != right_w1
    return slipped
