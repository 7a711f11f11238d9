"""Where exercises are graded: on this machine's cores, unless a cluster is named."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from grader.effort import FitMode
from grader.results.exercise import ExerciseResult
from grader.submission.files import SourceFile

if TYPE_CHECKING:
    from grader.course.key import GradingTask


@dataclass(frozen=True)
class Conditions:
    confined: bool
    hidden: Sequence[Path]
    fit: FitMode


class Workers(Protocol):
    slots: int  # how many exercises it can usefully be given at once

    def grade(self, task: "GradingTask", files: Sequence[SourceFile]) -> ExerciseResult:
        """Blocks until the exercise is graded. Any thread may call it."""

    def close(self) -> None:
        """Also ends the calls of `grade` that are under way."""


class LocalWorkers:
    def __init__(self, conditions: Conditions, slots: int) -> None:
        from grader.sandbox.launcher import Launcher

        self.slots = slots
        self._fit, self._closed = conditions.fit, threading.Event()
        self._launcher = Launcher(
            confined=conditions.confined,
            hidden=conditions.hidden,
            handler="grader.sandbox.inside.class_session",
        )
        from grader.judging.exercise import prepare

        prepare()  # while the launcher's server imports PyMC

    def grade(self, task: "GradingTask", files: Sequence[SourceFile]) -> ExerciseResult:
        from grader.judging.exercise import grade_exercise
        from grader.sampling.nuts import stopped_by

        with stopped_by(self._closed):
            return grade_exercise(task, files, self._launcher, self._fit)

    def close(self) -> None:
        self._closed.set()
        self._launcher.close()
