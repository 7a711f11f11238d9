"""What a student's last checks found, and how many hints they have asked for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import NonNegativeInt, ValidationError

from grader.course.course import Course
from grader.locations import BUNDLED_COURSE, user_folder
from grader.records import Record, write_atomically
from grader.reports.wording import exercise_state
from grader.results.exercise import ExerciseResult, Outcome


class Progress(Record):
    outcome: Outcome | None = None  # None until the exercise has been started and checked
    state: str = ""
    score: float = 0
    hints: NonNegativeInt = 0

    @property
    def done(self) -> bool:
        return self.outcome in ("passed", "deferred")


def state_folder(course: Course) -> Path:
    return user_folder() / "checks" if course.folder == BUNDLED_COURSE else course.folder / ".tadpole"


def read_progress(course: Course, exercise_id: str) -> Progress:
    try:
        return Progress.model_validate_json(_path(course, exercise_id).read_bytes())
    except (OSError, ValidationError):
        return Progress()


def record_check(course: Course, exercises: Sequence[ExerciseResult]) -> None:
    for exercise in exercises:
        outcome, state = (None, "") if exercise.status == "missing" else exercise_state(exercise)
        _update(course, exercise.id, outcome=outcome, state=state, score=exercise.score)


def take_hint(course: Course, exercise_id: str) -> list[str]:
    """Returns the hints given so far, and one more if there is one."""
    hints = course.exercise(exercise_id).rubric.hints[: read_progress(course, exercise_id).hints + 1]
    _update(course, exercise_id, hints=len(hints))
    return hints


def next_exercise(course: Course) -> str | None:
    """Picks the first exercise that is begun and not done, or else the first that is not begun."""
    left = {name: each for name in course.select() if not (each := read_progress(course, name)).done}
    return min(left, key=lambda name: left[name].outcome is None, default=None)


def _update(course: Course, exercise_id: str, **changes: object) -> None:
    before = read_progress(course, exercise_id)
    if (after := before.model_copy(update=changes)) != before:
        with suppress(OSError):  # a read-only course can still be checked
            write_atomically(_path(course, exercise_id), after.model_dump_json())


def _path(course: Course, exercise_id: str) -> Path:
    return state_folder(course) / f"{exercise_id}.json"
