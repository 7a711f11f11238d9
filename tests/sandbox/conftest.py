import ast
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from grader.sandbox.confinement import confinement_problem
from grader.sandbox.launcher import Launcher

HANDLERS = Path(__file__).parent / "handlers"


@pytest.fixture
def launch(monkeypatch):
    """Makes launchers whose children run each request as Python."""
    monkeypatch.setenv("PYTHONPATH", str(HANDLERS), prepend=os.pathsep)
    with ExitStack() as stack:

        def make(*, confined, handler="plain_handler", **options):
            if confined and (problem := confinement_problem()):
                pytest.skip(problem)
            if options.get("fork") and sys.platform != "linux":
                pytest.skip("only Linux forks")
            return stack.enter_context(Launcher(confined=confined, handler=handler, **options))

        yield make


@pytest.fixture
def run():
    """Runs code in a child, and gives the value of its `result`."""
    return lambda child, code: ast.literal_eval(child.exchange(code.encode(), 300).decode())


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    return wait
