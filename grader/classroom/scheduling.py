"""Keeps every worker busy with (student, exercise) tasks, while holding only a few students in memory."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING, Self

from grader.classroom.conditions import Conditions
from grader.classroom.planning import Job, Plan
from grader.classroom.workers import LocalWorkers, Workers
from grader.course.course import Course
from grader.effort import workers
from grader.errors import UserError
from grader.results.exercise import ExerciseResult
from grader.results.settling import unmarked, with_traceback

if TYPE_CHECKING:
    from grader.course.key import GradingTask
    from grader.sandbox.launcher import Launcher

STUDENTS_PER_SLOT = 2
FORK_FROM = 8  # tasks; for fewer, processes cost more than they save


class Scheduler:
    """Starts nothing, and loads no key, until there is something to grade."""

    def __init__(
        self,
        course: Course,
        conditions: Conditions,
        jobs: int | None,
        address: str | None,
        launcher: "Launcher | None",
    ) -> None:
        self._launcher = launcher
        self._course = course
        self._conditions = conditions
        self._jobs = jobs
        self._address = address
        self._tasks: dict[str, GradingTask] = {}
        self._started: tuple[Workers, ThreadPoolExecutor] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, plans: Iterable[Plan], record: Callable[[Job, ExerciseResult], None]) -> Iterator[Plan]:
        """Yields each plan as soon as the last of its tasks has been recorded."""
        running: dict[Future[ExerciseResult], tuple[Plan, Job]] = {}
        remaining: dict[int, int] = {}

        def collect(timeout: float | None) -> Iterator[Plan]:
            for future in wait(running, timeout, FIRST_COMPLETED).done:
                plan, job = running.pop(future)
                record(job, _result(future, job))
                remaining[id(plan)] -= 1
                if not remaining[id(plan)]:
                    del remaining[id(plan)]
                    yield plan

        # Look ahead far enough to tell whether there are enough tasks to be worth forking for.
        plans, first, large = iter(plans), list[Plan](), False
        for plan in plans:
            if not plan.jobs:
                yield plan
                continue
            first.append(plan)
            if large := sum(len(each.jobs) for each in first) >= FORK_FROM:
                break
        for plan in chain(first, plans):
            if not plan.jobs:
                yield plan
                yield from collect(timeout=0)
                continue
            graders, threads = self._start(large, [job.terms.id for job in plan.jobs.values()])
            remaining[id(plan)] = len(plan.jobs)
            for job in sorted(plan.jobs.values(), key=lambda job: -job.terms.sampling_seconds):
                name = job.terms.id
                running[threads.submit(graders.grade, self._tasks[name], job.versions)] = plan, job
            while len(remaining) >= STUDENTS_PER_SLOT * graders.slots:
                yield from collect(timeout=None)
        while running:
            yield from collect(timeout=None)

    def _start(self, large: bool, exercise_ids: list[str]) -> tuple[Workers, ThreadPoolExecutor]:
        """Gives the workers, with the tasks of these exercises loaded."""
        if self._started is None and self._address:
            self._started = self._with_threads(self._cluster(self._address))
        elif self._started is None:
            self._launcher = self._launcher or self._cleanup.enter_context(self._conditions.start_sandbox())
            self._load_tasks(exercise_ids)  # first, since making the secret values may fork
            forked = large and self._cores > 1 and sys.platform == "linux"
            graders = LocalWorkers(self._launcher, self._conditions.fit, self._cores, forked)
            self._started = self._with_threads(graders)
        self._load_tasks(exercise_ids)
        return self._started

    def _with_threads(self, graders: Workers) -> tuple[Workers, ThreadPoolExecutor]:
        threads = ThreadPoolExecutor(graders.slots)
        # In reverse: drop what is queued, end what is running, and only then wait for the threads.
        self._cleanup.callback(threads.shutdown)
        self._cleanup.callback(graders.close)
        self._cleanup.callback(threads.shutdown, wait=False, cancel_futures=True)
        return graders, threads

    def _cluster(self, address: str) -> Workers:
        try:
            from grader.classroom.cluster import ClusterWorkers
        except ModuleNotFoundError as error:
            raise UserError('--scheduler needs Dask: pip install "tadpole-grader[dask]"') from error
        return ClusterWorkers(address, self._conditions, self._jobs)

    def _load_tasks(self, exercise_ids: list[str]) -> None:
        if new := [name for name in dict.fromkeys(exercise_ids) if name not in self._tasks]:
            from grader.authoring.class_tasks import class_tasks

            self._tasks |= class_tasks(self._course, new, self._cores, self._launcher)

    @property
    def _cores(self) -> int:
        return workers(None if self._address else self._jobs)  # with a cluster, --jobs is about its workers


def _result(future: Future[ExerciseResult], job: Job) -> ExerciseResult:
    try:
        return future.result()
    except Exception as error:  # a lost worker, say: never the student's doing
        return with_traceback(unmarked(job.terms, "grader_fault", "grader fault", "A worker failed."), error)
