"""Gradescope's results.json. What could be resubmitted against is shown only once marks are published."""

import json
from collections.abc import Iterator

from grader.reports import advice
from grader.reports.release import before_release, withheld
from grader.reports.wording import OUTCOMES, PENDING, STAND_IN, check_text, one_line, printable
from grader.results.exercise import CheckResult, ExerciseResult, tidy
from grader.results.student import StudentResult


def gradescope_results(result: StudentResult) -> str:
    flags = [f"{exercise.id}: {flag}" for exercise in result.exercises for flag in exercise.flags]
    results = {
        "score": result.score,
        "output": printable("\n".join(_overview(result))),
        # The default for `output` is HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"pending": result.pending, "flags": [*result.flags, *flags]},
        "tests": [
            _test(check, exercise, f"{i}.{j}", withheld(check, exercise, result))
            for i, exercise in enumerate(result.exercises, 1)
            for j, check in enumerate(exercise.checks, 1)
        ],
    }
    return json.dumps(results, indent=1, allow_nan=False)


def _overview(result: StudentResult) -> Iterator[str]:
    """Always visible, so it is drawn from what a student may see now."""
    shown = before_release(result)
    yield advice.standing(shown)
    yield from filter(None, [shown.late_note, *shown.notes])
    yield from (f"{file.path}: {'' if file.graded else 'not '}graded ({file.note})" for file in shown.files)
    for exercise in shown.exercises:
        if exercise.message:
            yield f"{exercise.id}: {exercise.message}"
        if exercise.stand_in_data:
            yield f"{exercise.id} used {STAND_IN}."


def _test(check: CheckResult, exercise: ExerciseResult, number: str, secret: bool) -> dict[str, object]:
    name = one_line(f"{exercise.id}: {check.name}")
    test: dict[str, object] = {
        "name": name,
        "number": number,
        "output": check_text(check),
        "visibility": "after_published" if secret else "visible",
    }
    if check.outcome in ("passed", "failed"):
        marks = {"score": tidy(check.score), "max_score": tidy(check.max_score)}
        return test | marks | {"status": check.outcome}
    # With no score and no status, Gradescope shows it as neither passed nor failed.
    if check.outcome == "pending":
        test["output"] = f"{check_text(check)}\n{PENDING}"
    return test | {"name": f"{name} ({OUTCOMES[check.outcome]})"}
