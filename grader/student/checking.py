"""Grades a student's own work with the public key."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from grader.course.course import Course
from grader.course.key import Exam
from grader.effort import FitMode, workers
from grader.judging.exercise import grade_exercise, prepare
from grader.results.exercise import ExerciseResult
from grader.results.student import FileNote, StudentResult
from grader.results.totals import student_result
from grader.sandbox.launcher import Launcher
from grader.student.progress import record_check
from grader.submission.reading import Work


@dataclass
class Checker:
    course: Course
    launcher: Launcher
    fit: FitMode = "auto"
    jobs: int | None = None

    def check(
        self, exams: Sequence[Exam], work: Work, advance: Callable[[], None] = lambda: None
    ) -> StudentResult:
        """Also notes the outcome, for `grade list`."""

        def grade(exam: Exam) -> ExerciseResult:
            result = grade_exercise(exam, work.files, self.launcher, self.fit)
            advance()
            return result

        prepare()
        pool = ThreadPoolExecutor(workers(self.jobs))
        try:
            exercises = list(pool.map(grade, exams))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt does not wait for a fit
        result = student_result("you", exercises, self.course.settings)
        result.name, result.files = "Your work", file_notes(exercises, work)
        record_check(self.course, result.exercises)
        return result


def all_passed(result: StudentResult) -> bool:
    """An answer that is marked later is no failure. Pending marks are no pass."""
    return all(c.outcome in ("passed", "deferred") for exercise in result.exercises for c in exercise.checks)


def file_notes(exercises: Sequence[ExerciseResult], work: Work) -> list[FileNote]:
    graded = [
        FileNote(path=path, graded=True, note=", ".join(e.id for e in exercises if e.file == path))
        for path in dict.fromkeys(exercise.file for exercise in exercises)
        if path
    ]
    unread = [(path, reason) for path, reason in work.skipped if not path.endswith("/")]
    return graded + [FileNote(path=path, graded=False, note=reason) for path, reason in unread]
