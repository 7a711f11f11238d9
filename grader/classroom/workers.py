"""Where exercises are graded: on this machine's cores, unless a cluster is named."""

import gc
import multiprocessing
import pickle
import signal
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TYPE_CHECKING, Protocol

from grader.effort import FitMode
from grader.results.exercise import ExerciseResult
from grader.submission.files import SourceFile

if TYPE_CHECKING:
    from grader.course.key import GradingTask
    from grader.sandbox.launcher import Launcher


class Workers(Protocol):
    slots: int  # how many exercises it can usefully be given at once

    def grade(self, task: "GradingTask", files: Sequence[SourceFile]) -> ExerciseResult:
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
        self._processes: list[multiprocessing.process.BaseProcess] = []
        self._pool = self._fork() if forked else None

    def grade(self, task: "GradingTask", files: Sequence[SourceFile]) -> ExerciseResult:
        if self._pool is None:
            return self._grade_here(task, files)
        name = task.exercise.id
        if name not in self._pickled:
            self._pickled[name] = pickle.dumps(task)
        return self._pool.submit(_grade_in_process, name, self._pickled[name], files).result()

    def close(self) -> None:
        self._closed.set()
        for process in self._processes:
            process.kill()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._launcher.close()

    def _grade_here(self, task: "GradingTask", files: Sequence[SourceFile]) -> ExerciseResult:
        from grader.judging.exercise import grade_exercise
        from grader.sampling.nuts import stopped_by

        with stopped_by(self._closed):
            return grade_exercise(task, files, self._launcher, self._fit)

    def _fork(self) -> ProcessPoolExecutor:
        """The processes inherit the loaded libraries, and all share the launcher's one server."""
        context, others = multiprocessing.get_context("fork"), set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(self.slots, context, _start_process, (self,))
        gc.freeze()  # or a collection would copy every page that it visits
        with warnings.catch_warnings():
            # The only other thread draws the progress bar, which these processes never touch.
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="multiprocessing")
            pool.submit(int)  # the first task makes the pool fork them all
        gc.unfreeze()
        self._processes = list(set(multiprocessing.active_children()) - others)
        return pool


_inherited: LocalWorkers  # in a forked process


def _start_process(workers: LocalWorkers) -> None:
    from grader.sandbox.linux import die_with_parent

    global _inherited
    _inherited = workers
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends them
    die_with_parent()


def _grade_in_process(name: str, task: bytes, files: Sequence[SourceFile]) -> ExerciseResult:
    if name not in _inherited._unpickled:
        _inherited._unpickled[name] = pickle.loads(task)
    return _inherited._grade_here(_inherited._unpickled[name], files)
