"""Makes a class's grading tasks, which have probes, outcomes and test cases that no student has seen."""

import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from grader.authoring.expected_values import FittedModel, model_key
from grader.authoring.parameters import stated_parameters
from grader.authoring.redrawing import redraw
from grader.authoring.solutions import Solution
from grader.compare.candidate import Candidate
from grader.course.course import Course, read_record, source_checksum
from grader.course.datasets import Columns
from grader.course.key import ExpectedValues, GradingTask
from grader.course.rubric import Model
from grader.errors import UserError
from grader.locations import user_folder
from grader.model.function import kernels_are_loaded, load_kernels
from grader.records import digest, write_atomically
from grader.sandbox.launcher import FOR_MANY, Launcher
from grader.sandbox.sharing import SharedChildren
from grader.versions import marking_version


def class_tasks(
    course: Course, ids: Sequence[str], jobs: int, launcher: Launcher | None = None
) -> dict[str, GradingTask]:
    """Gives each exercise's task. Its secret expected values are made on first use, and kept for regrades.

    A class run lends its `launcher`. This process may then be forked to compile the kernels, so the run must
    have started no threads, unless it has loaded the kernels already.
    """
    seed = _secret_seed()
    paths = {name: _secret_path(course, name, seed) for name in ids}
    secret_values = {}
    for name, path in paths.items():
        course.exercise(name, private=True)
        with suppress(UserError):
            secret_values[name] = read_record(path, ExpectedValues)
    if missing := [name for name in ids if name not in secret_values]:
        with ExitStack() as cleanup:
            compiling = cleanup.enter_context(_compiling_aside()) if launcher else None
            launcher = launcher or cleanup.enter_context(Launcher(confined=False, handler=FOR_MANY))
            shared = cleanup.enter_context(SharedChildren())
            pool = cleanup.enter_context(ThreadPoolExecutor(jobs))
            cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
            if compiling and jobs > 1:
                pool.submit(compiling.result)  # holds one thread back, so that compiling has a core
            drafts = pool.map(
                lambda name: _Draft(course.home(name), name, seed, launcher, shared).begun(), missing
            )
            if compiling:
                compiling.result()
            for name, draft in zip(missing, drafts, strict=True):
                secret_values[name] = draft.finished()
                write_atomically(paths[name], secret_values[name].model_dump_json())
    return {name: course.task(name, secret_values[name]) for name in ids}


@contextmanager
def _compiling_aside() -> Iterator[Future[None] | None]:
    """Has another process compile the kernels into Numba's cache, so that the solutions can run meanwhile."""
    if sys.platform != "linux" or kernels_are_loaded():
        yield None
        return
    from grader.sandbox.forking import ForkedPool

    with closing(ForkedPool(1)) as process:
        yield process.submit(load_kernels)


def _secret_seed() -> str:
    path = user_folder() / "secret" / "seed"
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        draft = path.with_name(f"seed.{secrets.token_hex(4)}")
        write_atomically(draft, secrets.token_hex(16))
        with suppress(FileExistsError):  # another run was first
            os.link(draft, path)
        draft.unlink()
    return path.read_text(encoding="utf-8")


def _secret_path(course: Course, exercise_id: str, seed: str) -> Path:
    """Names the file after all that its values are made from, the grader included."""
    course = course.home(exercise_id)
    fingerprint = course.fingerprint(exercise_id)  # first, as a stale key may name data that are gone
    public = source_checksum(course.expected_values_path(exercise_id, course.datasets(exercise_id)))
    name = digest(seed, fingerprint, public, marking_version())
    return user_folder() / "secret" / f"{exercise_id}-{name}.json"


class _Draft:
    """An exercise's secret values in the making. They can be begun before the kernels have been compiled."""

    def __init__(
        self, course: Course, exercise_id: str, seed: str, launcher: Launcher, shared: SharedChildren
    ) -> None:
        self._task = course.task(exercise_id, course.expected_values(exercise_id))
        self._random = np.random.RandomState(list(bytes.fromhex(digest(seed, exercise_id))))
        self._solution = Solution(
            course.solutions, self._task.exercise, self._task.datasets, launcher, shared
        )
        self._redrawn = redraw(self._solution.data, self._random)
        self._values: ExpectedValues | None = None

    def begun(self) -> Self:
        """Runs the solution on the redrawn outcomes, in the hope that they all lie in its models' support.

        If it fails, they may not. `finished` runs it again once they do, and raises any error that remains.
        """
        with closing(self._solution) as solution, suppress(UserError):
            for model in self._task.exercise.rubric.models:
                others = [each.builder for each in model.variants] + [each.builder for each in model.mistakes]
                for builder in [model.name, *others]:
                    solution.traced(builder, {})
                    solution.traced(builder, self._redrawn)
            self._values = self._with_cases(self._redrawn)
        return self

    def finished(self) -> ExpectedValues:
        with closing(self._solution) as solution:
            redrawn = solution.within_support(self._redrawn)
            values = self._values if self._values and redrawn == self._redrawn else self._with_cases(redrawn)
            values.models = {
                model.name: model_key(solution, model, redrawn, self._as_built, self._random)
                for model in self._task.exercise.rubric.models
            }
        return values

    def _with_cases(self, redrawn: Columns) -> ExpectedValues:
        """Gives the public values with these outcomes, and with new cases for the checks that have any."""
        values = self._task.expected_values.model_copy(update={"redrawn": redrawn, "cases": {}})
        task = self._task.model_copy(update={"expected_values": values})
        for check in task.exercise.rubric.checks:
            if cases := check.cases(self._solution, task, self._random):
                values.cases[check.label] = cases
        return values

    def _as_built(self, model: Model, builder: str, candidate: Candidate) -> FittedModel:
        references = self._task.expected_values.models[model.name].references
        reference = next(each for each in references if each.builder == builder)
        parameters, names = reference.parameters, [each.name for each in reference.parameters]
        if references[0].stated is None:  # a key of format 1 knows no bounds and no lines of maths
            parameters = stated_parameters(candidate, names, model.ordered_levels, names)
        return FittedModel(parameters, reference.fit, self._task.fits[reference.fit], reference.stated)
