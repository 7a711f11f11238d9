"""Marks that an instructor sets by hand, laid over the automatic ones."""

from grader.errors import UserError
from grader.records import Record, digest
from grader.results.exercise import CheckResult, ExerciseResult
from grader.results.roster import folded
from grader.results.student import Adjustment, StudentResult
from grader.results.totals import summed, tidy

LATE = "late"  # in place of an exercise: the score is then the number of days late
_SHOWN_ROUNDING = 0.005  # a check worth 2/3 is shown as 0.67, and that is what an instructor types


class Override(Record):
    student: str
    exercise: str
    check: str = ""  # empty for the whole exercise
    score: float
    comment: str = ""

    @property
    def target(self) -> tuple[str, ...]:
        return self.student, self.exercise, folded(self.check)

    @property
    def signature(self) -> str:
        """Changes when the instructor edits the row, and so shows that they have looked again."""
        return digest(*self.target, repr(self.score), self.comment)


def apply_override(result: StudentResult, override: Override, *, stale: bool) -> StudentResult:
    """Raises UserError when the override does not fit the exercise."""
    exercise = next(exercise for exercise in result.exercises if exercise.id == override.exercise)
    if override.check:
        check = _named_check(exercise, override.check)
        score, automatic, name = _within(override, check.max_score), check.score, check.name
        checks = [_settled(other, score) if other is check else other for other in exercise.checks]
        total = tidy(sum(check.score for check in checks))
    else:
        score, automatic, name = _within(override, exercise.max_score), exercise.score, None
        checks, total = _pending_settled(exercise, score), score
    changed = exercise.model_copy(update={"score": total, "checks": checks})
    adjustment = Adjustment(
        exercise=exercise.id,
        check=name,
        score=score,
        automatic_score=tidy(automatic),
        comment=override.comment,
        stale=stale,
    )
    exercises = [changed if other is exercise else other for other in result.exercises]
    return summed(
        result.model_copy(update={"exercises": exercises, "adjustments": [*result.adjustments, adjustment]})
    )


def _named_check(exercise: ExerciseResult, name: str) -> CheckResult:
    for check in exercise.checks:
        if folded(check.name) == folded(name):
            return check
    names = "; ".join(check.name for check in exercise.checks)
    raise UserError(f"{exercise.id} has no check {name!r}. Its checks are: {names}.")


def _within(override: Override, maximum: float) -> float:
    if override.score > maximum + _SHOWN_ROUNDING:
        what = f"{override.exercise} {override.check}".strip()
        raise UserError(f"{override.score:g} is more than the {maximum:g} that {what} is worth.")
    return maximum if override.score > maximum - _SHOWN_ROUNDING else override.score


def _settled(check: CheckResult, score: float) -> CheckResult:
    passed = tidy(score) >= tidy(check.max_score)
    update = {"score": score, "passed": passed, "outcome": "passed" if passed else "failed"}
    return check.model_copy(update=update | ({"mistake": "", "hint": ""} if passed else {}))


def _pending_settled(exercise: ExerciseResult, score: float) -> list[CheckResult]:
    """The pending checks share what the instructor gave beyond the automatic score."""
    pending = exercise.marks("pending")
    share = min(1, max(0, score - exercise.score) / pending) if pending else 0
    return [
        _settled(check, check.max_score * share) if check.outcome == "pending" else check
        for check in exercise.checks
    ]
