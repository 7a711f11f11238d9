"""Checks on fits: quantities, trends and WAIC. They read the same on a reference fit and a sampled one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from grader.checks.base import BaseCheck, Use, part
from grader.checks.marks import CheckContext, Mark, without_model
from grader.phrases import listing
from grader.sampling.fits import FitSummary, Statistic, Unit
from grader.sampling.tolerance import Decision, decide
from grader.sampling.waic import difference

if TYPE_CHECKING:
    from grader.judging.answers import ModelAnswer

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


@part
class Quantity(BaseCheck):
    """Posterior statistics of a parameter, each element of it, lie near the reference's.

    Give the tolerance `within` in the parameter's own units, or `spreads` in reference
    posterior spreads (the 89% interval's width over 3.2, which is the sd of a Normal).
    """

    model: str
    parameter: str
    statistics: tuple[Statistic, ...] = ("mean",)
    within: PositiveFloat | None = None
    spreads: PositiveFloat = 0.4
    kind: Literal["quantity"] = "quantity"

    def uses(self) -> list[Use]:
        return [Use(self.model, self.parameter, self.statistics)]

    def default_title(self) -> str:
        return f"{self.model}: {', '.join(self.statistics)} of {self.parameter}"

    def subject(self) -> list[str]:
        return [self.model, self.parameter, *sorted(self.statistics)]

    def mark(self, context: CheckContext) -> Mark:
        answer = context.models[self.model]

        def judge(fit: FitSummary) -> Mark:
            if self.parameter not in fit.parameters:
                return _lacks(answer, self.parameter)
            own, wanted = fit.parameters[self.parameter], answer.solution_fit.parameters[self.parameter]
            values, targets = (
                np.concatenate([p.statistics[s] for s in self.statistics]) for p in (own, wanted)
            )
            errors = np.concatenate([np.hypot(own.errors[s], wanted.errors[s]) for s in self.statistics])
            size = wanted.spread.size
            tolerances = np.tile(
                np.broadcast_to(self.within or self.spreads * wanted.spread, size), len(self.statistics)
            )
            decision = decide(values - targets, errors, tolerances)
            worst, statistic = decision.worst, self.statistics[decision.worst // size]
            element = f"{self.parameter}[{worst % size}]" if size > 1 else self.parameter
            what = f"{STATISTIC_WORDS.get(statistic, statistic)} of {element}"
            value, target = f"{values[worst]:.3g}", f"{targets[worst]:.3g}"
            mark = Mark("failed", value=f"{value} ({what})" if values.size > 1 else value, target=target)
            mark.tolerance = f"± {tolerances[worst]:.2g}"
            return _settle(
                mark,
                decision,
                [self.model],
                f"The posterior {what} is {value}, and should be about {target}.",
            )

        return _on_fits(context, [self.model], judge)


@part
class Trend(BaseCheck):
    """The parameter's posterior mean in `model` is `ratio` times that in `baseline`."""

    parameter: str
    model: str
    baseline: str
    ratio: float
    within: PositiveFloat
    kind: Literal["trend"] = "trend"

    def uses(self) -> list[Use]:
        return [Use(name, self.parameter, ("mean",), scalar=True) for name in (self.model, self.baseline)]

    def default_title(self) -> str:
        return f"{self.parameter}: {self.model} against {self.baseline}"

    def subject(self) -> list[str]:
        return [self.parameter, self.model, self.baseline]

    def mark(self, context: CheckContext) -> Mark:
        names = [self.model, self.baseline]

        def judge(*fits: FitSummary) -> Mark:
            for name, fit in zip(names, fits, strict=True):
                if self.parameter not in fit.parameters:
                    return _lacks(context.models[name], self.parameter)
            means = np.array([fit.parameters[self.parameter].statistics["mean"][0] for fit in fits], float)
            errors = np.array([fit.parameters[self.parameter].errors["mean"][0] for fit in fits], float)
            ratio = means[0] / means[1]
            decision = decide(ratio - self.ratio, abs(ratio) * np.hypot(*(errors / means)), self.within)
            mark = Mark(
                "failed", value=f"{ratio:.2f} ({means[0]:.2f} / {means[1]:.2f})", target=f"{self.ratio:g}"
            )
            mark.tolerance = f"± {self.within:g}"
            failure = (
                f"{self.parameter} in {self.model} is {ratio:.2f} times that in "
                f"{self.baseline}, not about {self.ratio:g}."
            )
            return _settle(mark, decision, names, failure)

        return _on_fits(context, names, judge)


@part
class Waic(BaseCheck):
    """The model's WAIC, on the deviance scale, lies near the reference's."""

    model: str
    within: PositiveFloat
    unit: Unit = "row"
    kind: Literal["waic"] = "waic"

    def uses(self) -> list[Use]:
        return [Use(self.model, rows=(self.unit, "waic"))]

    def default_title(self) -> str:
        return f"{self.model}: WAIC{' per trial' * (self.unit == 'trial')}"

    def subject(self) -> list[str]:
        return [self.model, self.unit]

    def mark(self, context: CheckContext) -> Mark:
        answer = context.models[self.model]

        def judge(fit: FitSummary) -> Mark:
            if mark := _without_waic([answer], self.unit):
                return mark
            own, wanted = fit.waic[self.unit], answer.solution_fit.waic[self.unit]
            value, target = own.pointwise.waic, wanted.pointwise.waic
            decision = decide(value - target, np.hypot(own.error, wanted.error), self.within)
            mark = Mark(
                "failed", value=f"{value:.1f}", target=f"{target:.1f}", tolerance=f"± {self.within:g}"
            )
            return _settle(
                mark, decision, [self.model], f"WAIC is {value:.1f}, and should be about {target:.1f}."
            )

        return _on_fits(context, [self.model], judge)


@part
class WaicOrder(BaseCheck):
    """Pairs that the reference separates clearly keep their order, and ties stay ties."""

    models: Annotated[list[str], Field(min_length=2)]
    unit: Unit = "row"
    kind: Literal["waic_order"] = "waic_order"

    def uses(self) -> list[Use]:
        return [Use(name, rows=(self.unit, "waic")) for name in self.models]

    def default_title(self) -> str:
        return f"The order by WAIC{' per trial' * (self.unit == 'trial')}"

    def subject(self) -> list[str]:
        return [*sorted(self.models), self.unit]

    def mark(self, context: CheckContext) -> Mark:
        answers = [context.models[name] for name in self.models]

        def judge(*fits: FitSummary) -> Mark:
            if mark := _without_waic(answers, self.unit):
                return mark
            own = {name: fit.waic[self.unit] for name, fit in zip(self.models, fits, strict=True)}
            wanted = {answer.spec.name: answer.solution_fit.waic[self.unit].pointwise for answer in answers}
            gaps, errors, tolerances, failures, orders = [], [], [], [], []
            for better, worse in combinations(sorted(wanted, key=lambda name: wanted[name].waic), 2):
                expected, error = difference(wanted[worse], wanted[better])
                found = own[worse].pointwise.waic - own[better].pointwise.waic
                if expected > _CLEAR_ORDER * error:
                    # Allowing for Monte Carlo error, the lead may shrink to nothing but not reverse.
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
            mark = Mark(
                "failed", value=", ".join(f"{estimate.pointwise.waic:.1f}" for estimate in own.values())
            )
            mark.target = "; ".join(orders) or "a tie, in any order"
            mark.tolerance = f"within {_CLEAR_ORDER:g} standard errors is a tie"
            return _settle(mark, decision, self.models, failures[decision.worst])

        return _on_fits(context, self.models, judge)
