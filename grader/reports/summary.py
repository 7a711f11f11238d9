"""What the class page and the gradebook need of a student: small, since a run keeps everyone's."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from grader.records import Record
from grader.reports.wording import counted, number, unsettled_fault
from grader.results.exercise import ExerciseResult, Status
from grader.results.student import StudentResult

ConcernKind = Literal["grader fault", "pending", "stale override", "flag"]


class ExerciseSummary(Record):
    id: str
    status: Status
    score: float
    max_score: float
    pending: float = 0
    overridden: bool = False
    failed: dict[str, str] = {}  # a failed check's name -> its mistake, which may be empty


class Concern(Record):
    """Something that needs a human look."""

    kind: ConcernKind
    exercise: str = ""
    text: str


class StudentSummary(Record):
    student: str
    name: str = ""
    score: float
    max_score: float
    pending: float = 0
    late_penalty: float = 0
    late_note: str = ""
    submitted: datetime | None = None
    stand_in_data: bool = False
    exercises: list[ExerciseSummary]
    concerns: list[Concern] = []


def summarise(result: StudentResult) -> StudentSummary:
    return StudentSummary(
        student=result.student,
        name=result.name,
        score=result.score,
        max_score=result.max_score,
        pending=result.pending,
        late_penalty=result.late_penalty,
        late_note=result.late_note,
        submitted=result.submitted,
        stand_in_data=any(exercise.stand_in_data for exercise in result.exercises),
        exercises=[_summarise_exercise(exercise, result) for exercise in result.exercises],
        concerns=list(_concerns(result)),
    )


def _summarise_exercise(exercise: ExerciseResult, result: StudentResult) -> ExerciseSummary:
    checks = [] if exercise.status == "missing" else exercise.checks
    return ExerciseSummary(
        id=exercise.id,
        status=exercise.status,
        score=exercise.score,
        max_score=exercise.max_score,
        pending=exercise.marks("pending"),
        overridden=any(adjustment.exercise == exercise.id for adjustment in result.adjustments),
        failed={check.name: check.mistake for check in checks if check.outcome == "failed"},
    )


def _concerns(result: StudentResult) -> Iterator[Concern]:
    for exercise in result.exercises:
        pending = [check for check in exercise.checks if check.outcome == "pending"]
        if unsettled_fault(exercise):
            yield Concern(kind="grader fault", exercise=exercise.id, text=exercise.message)
        elif pending:
            names = "; ".join(check.name for check in pending)
            text = f"{counted(exercise.marks('pending'), 'mark')} ({names}). {pending[0].message}"
            yield Concern(kind="pending", exercise=exercise.id, text=text)
        for flag in exercise.flags:
            yield Concern(kind="flag", exercise=exercise.id, text=flag)
    for adjustment in result.adjustments:
        if adjustment.stale:
            text = (
                f"The work has changed since {adjustment.check or 'the exercise'} was set to "
                f"{number(adjustment.score)}; the grader now gives {number(adjustment.automatic_score)}. "
                f"Comment: {adjustment.comment}"
            )
            yield Concern(kind="stale override", exercise=adjustment.exercise, text=text)
    for flag in result.flags:
        yield Concern(kind="flag", text=flag)
