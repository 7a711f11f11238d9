"""Where exercises are graded: on this machine's cores, unless a cluster is named."""

import pickle
import threading
from typing import TYPE_CHECKING, Protocol

from grader.effort import FitMode
from grader.results.exercise import ExerciseResult
from grader.submission.locate import Located

if TYPE_CHECKING:
    from grader.course.key import GradingTask
    from grader.sandbox.forking import ForkedPool
    from grader.sandbox.launcher import Launcher


class Workers(Protocol):
    slots: int  # how many exercises it can usefully be given at once

    def grade(self, task: "GradingTask", versions: list[Located]) -> ExerciseResult:
        """Blocks until the exercise is graded. Any thread may call it."""

    def close(self) -> None:
        """Also ends the calls of `grade` that are under way."""


class LocalWorkers:
    """Grades on the calling threads or, if `forked`, in a process for each slot.

    Threads start at once, but take turns at the comparison of models. Processes need Linux, and must be
    made before the grader has threads of its own at work.
    """

    def __init__(self, launcher: "Launcher", fit: FitMode, slots: int, forked: bool = False) -> None:
        self._launcher, self._fit, self.slots = launcher, fit, slots
        from grader.judging.exercise import prepare

        prepare()  # while the launcher's server imports PyMC
        self._closed = threading.Event()
        self._pickled: dict[str, bytes] = {}
        self._unpickled: dict[str, GradingTask] = {}
        self._pool = self._fork() if forked else None

    def grade(self, task: "GradingTask", versions: list[Located]) -> ExerciseResult:
        if self._pool is None:
            return self._grade_here(task, versions)
        name = task.exercise.id
        if name not in self._pickled:
            self._pickled[name] = pickle.dumps(task)
        return self._pool.submit(_grade_in_process, name, self._pickled[name], versions).result()

    def close(self) -> None:
        self._closed.set()
        if self._pool:
            self._pool.close()
        self._launcher.close()

    def _grade_here(self, task: "GradingTask", versions: list[Located]) -> ExerciseResult:
        from grader.judging.exercise import grade_versions
        from grader.sampling.nuts import stopped_by

        with stopped_by(self._closed):
            return grade_versions(task, versions, self._launcher, self._fit)

    def _fork(self) -> "ForkedPool":
        """The processes inherit the loaded libraries, and all share the launcher's one server."""
        from grader.sandbox.forking import ForkedPool

        global _inherited
        _inherited = self
        return ForkedPool(self.slots)


_inherited: LocalWorkers  # in a forked process


def _grade_in_process(name: str, task: bytes, versions: list[Located]) -> ExerciseResult:
    if name not in _inherited._unpickled:
        _inherited._unpickled[name] = pickle.loads(task)
    return _inherited._grade_here(_inherited._unpickled[name], versions)
