"""Gives each check of a rubric to the function that marks its kind."""

from collections.abc import Callable
from typing import Any

from grader.checks import analyses, conclusions, densities, estimates, structure
from grader.checks.marks import CheckContext, Mark
from grader.course.checks import Check
from grader.results.exercise import CheckResult

MARKERS: dict[str, Callable[[Any, CheckContext], Mark]] = {
    "same": densities.same_model,
    "form": densities.form,
    "structure": structure.structure,
    "quantity": estimates.quantity,
    "trend": estimates.trend,
    "waic": estimates.waic,
    "waic_order": estimates.waic_order,
    "analysis": analyses.analysis,
    "conclusion": conclusions.conclusion,
}


def mark_all(context: CheckContext) -> list[Mark]:
    """Sampled fits get more draws until every check on them is clear, or no more can be had."""
    checks = context.task.exercise.rubric.checks
    marks = [MARKERS[check.kind](check, context) for check in checks]
    while True:
        names = {name for mark in marks for name in mark.wants_draws}
        fits = [fit for name in sorted(names) if (fit := context.models[name].sampled) and fit.can_advance]
        if not fits:
            return marks
        for fit in fits:
            fit.advance()
        marks = [
            MARKERS[check.kind](check, context) if mark.fit or mark.wants_draws else mark
            for check, mark in zip(checks, marks, strict=True)
        ]


def check_result(check: Check, mark: Mark) -> CheckResult:
    passed, wrong = mark.outcome == "passed", mark.outcome == "failed" and mark.failure is None
    return CheckResult(
        name=check.label,
        kind=check.kind,
        outcome=mark.outcome,
        passed=passed,
        score=check.points if passed else 0,
        max_score=check.points,
        message=mark.message,
        hint=mark.hint or (check.hint if wrong else ""),
        mistake=mark.mistake,
        value=mark.value,
        target=mark.target,
        tolerance=mark.tolerance,
        fit=mark.fit,
        explanation=mark.explanation,
        hidden=check.hidden,
        location=mark.location,
    )
