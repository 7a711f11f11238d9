"""Runs inside Gradescope's container, as a module with the arguments `set-up ROOT` or `grade ROOT`."""

import sys
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from grader.authoring.class_tasks import class_tasks
from grader.course.course import Course
from grader.course.settings import Settings
from grader.errors import UserError
from grader.judging.exercise import grade_exercise
from grader.platforms.gradescope.results import gradescope_results
from grader.records import write_atomically
from grader.results.exercise import ExerciseResult
from grader.results.file_notes import file_notes
from grader.results.final import unmarked
from grader.results.lateness import apply_late_policy, deadline
from grader.results.roster import Person, Roster
from grader.results.stored import current_terms
from grader.results.student import StudentResult
from grader.results.totals import student_result
from grader.sandbox.launcher import Launcher
from grader.submission.reading import Work, read_paths

_NOT_REACHED = "The autograder stopped before it had graded this exercise. Tell your instructor."


class User(BaseModel):
    name: str | None = None
    email: str | None = None
    sid: str | int | None = None


class Metadata(BaseModel):
    created_at: datetime
    users: list[User] = []


def set_up(root: Path) -> None:
    """Fails the image's build, rather than a student, if the solutions do not pass here."""
    course = Course.find(root / "source" / "course")
    tasks = class_tasks(course, course.select(), jobs=1)
    solutions = read_paths(sorted(course.solutions.glob("*.py"))).files
    with _launcher(root, course) as launcher:
        for name, task in tasks.items():
            result = grade_exercise(task, solutions, launcher)
            if unmet := [check.message for check in result.checks if not check.passed]:
                raise UserError(f"The solution of {name} does not pass: {unmet[0]} {' '.join(result.flags)}")
            print(f"{name}: the solution gets full marks.")


def grade(root: Path) -> None:
    """The results file is complete at every moment, with what is not yet graded as pending."""
    course = Course.find(root / "source" / "course")
    terms = [current_terms(course, name) for name in course.select()]
    exercises = {each.id: unmarked(each, "grader_fault", _NOT_REACHED) for each in terms}
    work = Work()

    def publish() -> None:
        result = _result(list(exercises.values()), work, course.settings, root)
        write_atomically(root / "results" / "results.json", gradescope_results(result))

    publish()
    try:
        work = read_paths([root / "submission"])
    except UserError as error:
        exercises = {t.id: unmarked(t, "error", f"The submission could not be read. {error}") for t in terms}
        publish()
        return
    with _launcher(root, course) as launcher:
        # One at a time, for the sake of memory; and those that can take longest last.
        for each in sorted(terms, key=lambda each: each.sampling_seconds):
            task = class_tasks(course, [each.id], jobs=1)[each.id]
            exercises[each.id] = grade_exercise(task, work.files, launcher)
            publish()


def _launcher(root: Path, course: Course) -> Launcher:
    # The metadata holds earlier submissions' results, hidden checks included.
    closed = [
        path for name in ("source", "results", "submission_metadata.json") if (path := root / name).exists()
    ]
    for path in closed:
        path.chmod(path.stat().st_mode & ~0o007)
    return Launcher(confined=True, disposable_machine=True, hidden=[*closed, *course.secrets])


def _result(exercises: list[ExerciseResult], work: Work, settings: Settings, root: Path) -> StudentResult:
    result = student_result("student", exercises, settings)
    result.files = file_notes(work, ((e.id, e.file) for e in exercises))
    if settings.due is None:
        return result
    metadata = Metadata.model_validate_json((root / "submission_metadata.json").read_bytes())
    roster = Roster(
        Person(student="student", name=user.name or "", platform_id=str(label or ""))
        for user in metadata.users
        for label in (user.sid, user.email)
    )
    extensions = [days for label, days in settings.extensions.items() if roster.find(label, "[extensions]")]
    due = max(filter(None, (deadline(settings, extension) for extension in extensions or [0.0])))
    person = Person(student="student", submitted=metadata.created_at)
    return apply_late_policy(result, person, settings, due, None)


if __name__ == "__main__":
    try:
        {"set-up": set_up, "grade": grade}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except UserError as error:
        sys.exit(str(error))
