"""From exercises' marks to a student's total."""

from grader.course.settings import Settings
from grader.results.exercise import ExerciseResult, tidy
from grader.results.student import StudentResult


def student_result(student: str, exercises: list[ExerciseResult], settings: Settings) -> StudentResult:
    """Gives each exercise the points that course.toml sets for it, and sums up."""
    worth = [_rescaled(exercise, settings.points_for(exercise.id)) for exercise in exercises]
    return summed(
        StudentResult(student=student, course=settings.title, score=0, max_score=0, exercises=worth)
    )


def summed(result: StudentResult) -> StudentResult:
    """With totals that follow from its exercises and its late penalty."""
    return result.model_copy(
        update={
            "score": tidy(sum(exercise.score for exercise in result.exercises) - result.late_penalty),
            "max_score": tidy(sum(exercise.max_score for exercise in result.exercises)),
            "pending": tidy(sum(exercise.marks("pending") for exercise in result.exercises)),
        }
    )


def _rescaled(exercise: ExerciseResult, points: float | None) -> ExerciseResult:
    if points is None or not exercise.max_score:
        return exercise
    factor = points / exercise.max_score
    checks = [
        check.model_copy(update={"score": check.score * factor, "max_score": check.max_score * factor})
        for check in exercise.checks
    ]
    return exercise.model_copy(
        update={"score": tidy(exercise.score * factor), "max_score": points, "checks": checks}
    )
