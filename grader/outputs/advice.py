"""What a student should fix, in order, with each cause said once."""

from dataclasses import dataclass, field

from grader.outputs.wording import STATUSES, counted, model_state, number
from grader.results.exercise import CheckResult, ExerciseResult
from grader.results.student import StudentResult
from grader.submission.files import Location


@dataclass
class Fix:
    exercise: ExerciseResult
    name: str
    message: str
    hint: str = ""
    location: Location | None = None
    blocking: bool = False  # code that does not run, which hides whatever else is wrong
    of_check: bool = False  # and not of a model or the whole exercise
    checks: list[CheckResult] = field(default_factory=list)

    @property
    def subject(self) -> str:
        others = len(self.checks) - 1 if self.of_check else 0
        return f"{self.name}, and {counted(others, 'more check')}" if others else self.name

    @property
    def marks(self) -> float:
        """No more than the exercise lost, since an override may have given marks back."""
        lost = sum(check.max_score - check.score for check in self.checks)
        return min(lost, self.exercise.max_score - self.exercise.score)

    def explains(self, check: CheckResult) -> bool:
        """A check may quote its model's message, or repeat another check's whole advice."""
        if self.of_check:
            return bool(self.message) and (self.message, self.hint) == (check.message, check.hint)
        return bool(self.message) and self.message in check.message

    def add(self, check: CheckResult) -> None:
        self.checks.append(check)
        self.hint = self.hint or check.hint
        self.location = self.location or check.location


def fixes(result: StudentResult) -> list[Fix]:
    """Code that does not run comes first, and then whatever costs most."""
    found = [fix for exercise in result.exercises for fix in _exercise_fixes(exercise)]
    return sorted(found, key=lambda fix: (not fix.blocking, -fix.marks))


def unanswered(result: StudentResult) -> list[ExerciseResult]:
    return [exercise for exercise in result.exercises if exercise.status == "missing"]


def deferred_marks(result: StudentResult) -> float:
    return sum(exercise.marks("deferred") for exercise in result.exercises)


def said_of(check: CheckResult, exercise: ExerciseResult) -> str:
    """The model or exercise whose own message the check repeats, if there is one."""
    speakers = {model.message: model.name for model in exercise.models} | {exercise.message: exercise.id}
    return speakers.get(check.message, "") if check.message else ""


def standing(result: StudentResult) -> str:
    """What the score alone does not say."""
    checks = [check for exercise in result.exercises for check in exercise.checks]
    passed = sum(check.outcome == "passed" for check in checks)
    decided = passed + sum(check.outcome == "failed" for check in checks)
    sentences = []
    if checks and passed == len(checks):
        sentences.append("Every check passed.")
    elif decided:
        sentences.append(f"{passed} of {counted(decided, 'marked check')} passed.")
    if deferred := deferred_marks(result):
        sentences.append(f"{counted(deferred, 'mark')} answered, marked later.")
    if result.pending:
        sentences.append(f"{counted(result.pending, 'mark')} pending, neither awarded nor lost.")
    if result.late_penalty:
        sentences.append(f"Late penalty: {number(result.late_penalty)}.")
    return " ".join(sentences)


def _exercise_fixes(exercise: ExerciseResult) -> list[Fix]:
    if exercise.status in ("missing", "grader_fault"):
        return []
    found: list[Fix] = []
    if exercise.status != "graded":
        found.append(Fix(exercise, STATUSES[exercise.status], exercise.message, blocking=True))
    for model in exercise.models:
        if model_state(model)[0] == "failed" and all(fix.message != model.message for fix in found):
            blocking = model.verdict == "error"
            found.append(Fix(exercise, model.name, model.message, model.hint, model.location, blocking))
    for check in exercise.checks:
        if check.outcome == "failed":
            cause = next((fix for fix in found if fix.explains(check)), None)
            if cause is None:
                found.append(cause := Fix(exercise, check.name, check.message, of_check=True))
            cause.add(check)
    return found
