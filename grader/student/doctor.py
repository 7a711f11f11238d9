"""`grade doctor`: tries each thing that a check needs, and says how to mend what fails."""

import platform
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

from grader.errors import UserError
from grader.sandbox.confinement import confinement_problem
from grader.sandbox.launcher import ChildFailure, Launcher, SandboxFault

_REINSTALL = "Install the grader again, in a new virtual environment."
_TRY_LIBRARIES = "import nutpie, arviz; from grader.judging.exercise import prepare; prepare()"


@dataclass
class Examination:
    subject: str
    state: Literal["ok", "note", "fail"]
    detail: str
    remedy: str = ""


def examine(course_folder: Path | None) -> Iterator[Examination]:
    with Launcher(confined=False) as launcher:
        yield (installation := _installation())
        if installation.state == "ok":  # reading a course needs the libraries
            yield from _course(course_folder)
        yield _runner(launcher, "Running your code", "PyMC loads in a process of its own.")
    yield _confinement()


def _installation() -> Examination:
    trial = subprocess.run([sys.executable, "-P", "-c", _TRY_LIBRARIES], capture_output=True, text=True)
    if trial.returncode:
        cause = _last_line(trial.stderr) or f"Python ended with code {trial.returncode}."
        return Examination("Installation", "fail", cause, _REINSTALL)
    versions = [f"{name} {metadata.version(name)}" for name in ("tadpole-grader", "pymc", "nutpie", "numba")]
    return Examination("Installation", "ok", f"Python {platform.python_version()}, {', '.join(versions)}.")


def _course(folder: Path | None) -> Iterator[Examination]:
    from grader.course.course import Course

    try:
        course = Course.find(folder)
        ids = course.select()
    except UserError as error:
        yield Examination(
            "Course", "fail", str(error), "Go to the course's folder, or name it with --course."
        )
        return
    yield Examination("Course", "ok", f"{course.settings.title}, in {course.folder}.")
    problems: dict[str, None] = {}
    stand_ins: set[str] = set()
    for name in ids:
        try:
            stand_ins |= {dataset.name for dataset in course.task(name).datasets if dataset.stand_in}
        except UserError as error:
            problems[str(error)] = None
    yield from (Examination("Key and data", "fail", problem) for problem in problems)
    if not problems:
        yield Examination("Key and data", "ok", f"Complete for {', '.join(ids)}.")
    if stand_ins:
        detail = f"Simulated stand-ins are in use for {', '.join(sorted(stand_ins))}."
        yield Examination("Real data", "note", detail, "Run `grade data fetch`.")


def _runner(launcher: Launcher, subject: str, success: str) -> Examination:
    try:
        with launcher.spawn():
            return Examination(subject, "ok", success)
    except (SandboxFault, ChildFailure) as error:
        return Examination(subject, "fail", _last_line(str(error)), _REINSTALL)


def _confinement() -> Examination:
    if problem := confinement_problem():
        remedy = "Only `grade run` needs it: grade a class with `grade container` instead."
        return Examination("Sandbox", "note", f"Other people's code cannot be confined: {problem}.", remedy)
    with Launcher(confined=True) as launcher:
        return _runner(launcher, "Sandbox", "`grade run` can confine other people's code.")


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
