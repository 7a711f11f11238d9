import os
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest

# The secret seed and downloaded data of whoever runs the tests stay out of them. Parallel workers
# inherit one folder, and so share the secret sheets.
if "PYTEST_XDIST_WORKER" not in os.environ:
    _user_folder = tempfile.TemporaryDirectory(prefix="tadpole-tests-")
    os.environ["XDG_DATA_HOME"] = _user_folder.name
    # A fixed secret, so that every run of the tests meets the same probes.
    Path(_user_folder.name, "tadpole-grader", "secret").mkdir(parents=True)
    Path(_user_folder.name, "tadpole-grader", "secret", "seed").write_text("tests")
os.environ.pop("TADPOLE_COURSE", None)

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def builtin_course():
    from grader.course.course import Course
    from grader.locations import BUNDLED_COURSE

    return Course.find(BUNDLED_COURSE)


@pytest.fixture(scope="session")
def class_sandbox(builtin_course):
    """As a class run has it, where this machine can confine."""
    from grader.sandbox.confinement import confinement_problem
    from grader.sandbox.launcher import Launcher

    with Launcher(confined=not confinement_problem(), hidden=builtin_course.secrets) as launcher:
        yield launcher


@pytest.fixture(scope="session")
def class_task(builtin_course):
    from grader.authoring.class_tasks import class_tasks

    return cache(lambda exercise_id: class_tasks(builtin_course, [exercise_id], 1)[exercise_id])


@pytest.fixture(scope="session")
def grade_with(builtin_course, class_task, class_sandbox):
    """Grades an exercise's solution with some definitions replaced by `source`."""
    from grader.judging.exercise import grade_exercise
    from harness.answers import answer_files

    def grade(exercise_id, source="", fit="auto", seconds=None):
        task = class_task(exercise_id)
        if seconds:
            rubric = replace(task.exercise.rubric, seconds=seconds)
            task = task.model_copy(update={"exercise": task.exercise.model_copy(update={"rubric": rubric})})
        files = answer_files(builtin_course, exercise_id, [dedent(source)])
        result = grade_exercise(task, files, class_sandbox, fit)
        assert result.status != "grader_fault", result.flags
        return result

    return grade


@pytest.fixture(scope="module")
def browser():
    """The Chromium that TADPOLE_CHROMIUM names, or one on the PATH."""
    sync_api = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("TADPOLE_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on the PATH, and TADPOLE_CHROMIUM is not set.")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
