"""Keeps every worker busy with exercises to grade, while holding only a few students in memory."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from grader.classroom.conditions import Conditions
from grader.classroom.planning import Job, Plan
from grader.classroom.workers import Batch, LocalWorkers, Workers
from grader.course.course import Course
from grader.effort import workers
from grader.errors import UserError
from grader.results.exercise import ExerciseResult
from grader.results.settling import unmarked, with_traceback

if TYPE_CHECKING:
    from grader.course.key import GradingTask
    from grader.sandbox.launcher import Launcher

STUDENTS_PER_SLOT = 2
FORK_FROM = 8  # jobs; for fewer, processes cost more than they save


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

    def run(
        self,
        plans: Iterator[Plan],
        record: Callable[[Job, ExerciseResult], None],
        meanwhile: Callable[[], None],
    ) -> Iterator[Plan]:
        """Yields each plan as soon as the last of its jobs has been recorded.

        `meanwhile` is called when the last job has been handed out, and there is only waiting left.
        """
        running: dict[Future[list[ExerciseResult]], tuple[Plan, list[Job]]] = {}
        remaining: Counter[int] = Counter()  # batches, by the id of their plan
        ahead: deque[Plan] = deque()

        def collect(timeout: float | None) -> Iterator[Plan]:
            for future in wait(running, timeout, FIRST_COMPLETED).done:
                plan, jobs = running.pop(future)
                for job, result in zip(jobs, _results(future, jobs), strict=True):
                    record(job, result)
                remaining[id(plan)] -= 1
                if not remaining[id(plan)]:
                    del remaining[id(plan)]
                    yield plan

        def is_large() -> bool:
            return sum(len(plan.jobs) for plan in ahead) >= FORK_FROM

        def read_ahead(students: int) -> Iterator[Plan]:
            """Reads on until so many students wait, with enough jobs to be worth forking for."""
            while (len(ahead) < students or not is_large()) and (plan := next(plans, None)):
                if plan.jobs:
                    ahead.append(plan)
                else:
                    yield plan
                    yield from collect(timeout=0)

        yield from read_ahead(1)
        while ahead:
            graders, threads = self._start(is_large(), [job.terms.id for job in ahead[0].jobs.values()])
            plan = ahead.popleft()
            yield from read_ahead(graders.slots)
            jobs = sorted(plan.jobs.values(), key=lambda job: -job.terms.sampling_seconds)
            # One worker takes a whole student, but the last few are spread so that no core is left idle.
            for part in [jobs] if len(ahead) >= graders.slots else [[job] for job in jobs]:
                exercises = [(self._tasks[job.terms.id], job.versions) for job in part]
                batch = Batch(plan.marks.person.student, exercises)
                running[threads.submit(graders.grade, batch)] = plan, part
                remaining[id(plan)] += 1
            if not ahead:
                meanwhile()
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


def _results(future: Future[list[ExerciseResult]], jobs: list[Job]) -> list[ExerciseResult]:
    try:
        return future.result()
    except Exception as error:  # a lost worker, say: never the student's doing
        faults = (unmarked(job.terms, "grader_fault", "grader fault", "A worker failed.") for job in jobs)
        return [with_traceback(fault, error) for fault in faults]
