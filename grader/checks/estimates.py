"""Checks on fits: quantities, trends and WAIC. They read the same on a reference fit and a sampled one."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from grader.checks.marks import CheckContext, Mark, without_model
from grader.compare.differences import listing
from grader.course.checks import Quantity, Trend, Waic, WaicOrder
from grader.judging.answers import ModelAnswer
from grader.sampling.fits import FitSummary, Unit
from grader.sampling.tolerance import Decision, decide
from grader.sampling.waic import difference

STATISTIC_WORDS = {
    "q5.5": "5.5% quantile",
    "q25": "lower quartile",
    "q75": "upper quartile",
    "q94.5": "94.5% quantile",
}
_CLEAR_ORDER = 2.5  # standard errors
_TIE_ERRORS, _TIE_FLOOR = 3, 8  # a choice of priors alone moves a difference of WAICs by a few units


def _on_fits(context: CheckContext, names: list[str], judge: Callable[..., Mark]) -> Mark:
    answers = [context.models[name] for name in names]
    objections = [(answer, no_fit) for answer in answers if (no_fit := answer.no_fit)]
    for answer, no_fit in sorted(objections, key=lambda pair: not pair[1].charged):
        if answer.finding is None:
            return without_model(answer)
        if no_fit.charged:
            return Mark("failed", no_fit.reason, mistake=no_fit.reason, location=answer.location)
        return Mark("pending", no_fit.reason, wants_draws=tuple(answer.spec.name for answer, _ in objections))
    mark = judge(*(answer.fit for answer in answers))
    mark.fit = "sampled" if any(answer.sampled for answer in answers) else "reference"
    mark.location = answers[0].location
    return mark


def _settle(mark: Mark, decision: Decision, names: list[str], failure: str) -> Mark:
    mark.outcome = "pending" if not decision.usable else "passed" if decision.passed else "failed"
    mark.message = {"passed": "", "failed": failure}.get(
        mark.outcome, "The fit is too noisy to decide this check."
    )
    mark.wants_draws = () if decision.clear else tuple(names)
    return mark


def _lacks(answer: ModelAnswer, parameter: str) -> Mark:
    assert answer.finding
    found = listing([variable.name for variable in answer.finding.matcher.candidate.model.variables])
    message = f"{answer.spec.name} has no {parameter} of the stated shape. Its variables are {found}."
    return Mark("failed", message, mistake=f"The model has no {parameter}")


def quantity(check: Quantity, context: CheckContext) -> Mark:
    answer = context.models[check.model]

    def judge(fit: FitSummary) -> Mark:
        if check.parameter not in fit.parameters:
            return _lacks(answer, check.parameter)
        own, wanted = fit.parameters[check.parameter], answer.solution_fit.parameters[check.parameter]
        values, targets = (np.concatenate([p.statistics[s] for s in check.statistics]) for p in (own, wanted))
        errors = np.concatenate([np.hypot(own.errors[s], wanted.errors[s]) for s in check.statistics])
        size = wanted.spread.size
        tolerances = np.tile(
            np.broadcast_to(check.within or check.spreads * wanted.spread, size), len(check.statistics)
        )
        decision = decide(values - targets, errors, tolerances)
        worst, statistic = decision.worst, check.statistics[decision.worst // size]
        element = f"{check.parameter}[{worst % size}]" if size > 1 else check.parameter
        what = f"{STATISTIC_WORDS.get(statistic, statistic)} of {element}"
        value, target = f"{values[worst]:.3g}", f"{targets[worst]:.3g}"
        mark = Mark("failed", value=f"{value} ({what})" if values.size > 1 else value, target=target)
        mark.tolerance = f"± {tolerances[worst]:.2g}"
        return _settle(
            mark, decision, [check.model], f"The posterior {what} is {value}, and should be about {target}."
        )

    return _on_fits(context, [check.model], judge)


def trend(check: Trend, context: CheckContext) -> Mark:
    names = [check.model, check.baseline]

    def judge(*fits: FitSummary) -> Mark:
        for name, fit in zip(names, fits, strict=True):
            if check.parameter not in fit.parameters:
                return _lacks(context.models[name], check.parameter)
        means = np.array([fit.parameters[check.parameter].statistics["mean"][0] for fit in fits], float)
        errors = np.array([fit.parameters[check.parameter].errors["mean"][0] for fit in fits], float)
        ratio = means[0] / means[1]
        decision = decide(ratio - check.ratio, abs(ratio) * np.hypot(*(errors / means)), check.within)
        mark = Mark(
            "failed", value=f"{ratio:.2f} ({means[0]:.2f} / {means[1]:.2f})", target=f"{check.ratio:g}"
        )
        mark.tolerance = f"± {check.within:g}"
        failure = (
            f"{check.parameter} in {check.model} is {ratio:.2f} times that in "
            f"{check.baseline}, not about {check.ratio:g}."
        )
        return _settle(mark, decision, names, failure)

    return _on_fits(context, names, judge)


def _without_waic(answers: list[ModelAnswer], unit: Unit) -> Mark | None:
    for answer in answers:
        if answer.fit and unit not in answer.fit.waic:
            wrong_rows = any(fault.term == "likelihood" for fault in answer.faults)
            message = (
                f"The likelihood of {answer.spec.name} cannot be split "
                f"into the data's {unit}s, as WAIC needs."
            )
            return Mark("failed" if wrong_rows else "pending", message)
    return None


def waic(check: Waic, context: CheckContext) -> Mark:
    answer = context.models[check.model]

    def judge(fit: FitSummary) -> Mark:
        if mark := _without_waic([answer], check.unit):
            return mark
        own, wanted = fit.waic[check.unit], answer.solution_fit.waic[check.unit]
        value, target = own.pointwise.waic, wanted.pointwise.waic
        decision = decide(value - target, np.hypot(own.error, wanted.error), check.within)
        mark = Mark("failed", value=f"{value:.1f}", target=f"{target:.1f}", tolerance=f"± {check.within:g}")
        return _settle(
            mark, decision, [check.model], f"WAIC is {value:.1f}, and should be about {target:.1f}."
        )

    return _on_fits(context, [check.model], judge)


def waic_order(check: WaicOrder, context: CheckContext) -> Mark:
    answers = [context.models[name] for name in check.models]

    def judge(*fits: FitSummary) -> Mark:
        if mark := _without_waic(answers, check.unit):
            return mark
        own = {name: fit.waic[check.unit] for name, fit in zip(check.models, fits, strict=True)}
        wanted = {answer.spec.name: answer.solution_fit.waic[check.unit].pointwise for answer in answers}
        gaps, errors, tolerances, failures, orders = [], [], [], [], []
        for better, worse in combinations(sorted(wanted, key=lambda name: wanted[name].waic), 2):
            expected, error = difference(wanted[worse], wanted[better])
            found = own[worse].pointwise.waic - own[better].pointwise.waic
            if expected > _CLEAR_ORDER * error:
                # With the allowance for Monte Carlo error, the lead may shrink to nothing but not reverse.
                gap, tolerance, claim = (
                    max(expected - found, 0),
                    expected / 1.5,
                    f"{better} should beat {worse}",
                )
                orders.append(f"{better} < {worse}")
            else:
                gap, tolerance = found - expected, max(_TIE_ERRORS * error, _TIE_FLOOR)
                claim = f"{better} and {worse} should tie"
            gaps.append(gap)
            tolerances.append(tolerance)
            errors.append(np.hypot(own[worse].error, own[better].error))
            failures.append(
                f"{claim}, but their WAICs are {own[better].pointwise.waic:.1f} "
                f"and {own[worse].pointwise.waic:.1f}."
            )
        decision = decide(np.array(gaps), np.array(errors), np.array(tolerances))
        mark = Mark("failed", value=", ".join(f"{estimate.pointwise.waic:.1f}" for estimate in own.values()))
        mark.target = "; ".join(orders) or "a tie, in any order"
        mark.tolerance = f"within {_CLEAR_ORDER:g} standard errors is a tie"
        return _settle(mark, decision, check.models, failures[decision.worst])

    return _on_fits(context, check.models, judge)
