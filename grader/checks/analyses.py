"""Checks on a student's functions of fits and data. They run on reference draws, so that a slip in
a model is not charged again here."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import PositiveFloat

from grader.checks.arguments import Argument, Data, Fit, LogLikelihood, Rng, argument_values
from grader.checks.base import BaseCheck, Use, part
from grader.checks.cases import Case, Expectation
from grader.checks.marks import CheckContext, Mark, failed_to_run
from grader.checks.outputs import (
    Mismatch,
    aligned,
    by_distribution,
    exactly,
    features,
    numeric_shapes,
    tables,
)
from grader.sandbox.messages import CallFunction

if TYPE_CHECKING:
    from grader.authoring.solutions import Solution
    from grader.course.key import GradingTask

_REPEATS = 24  # calls of a student's random analysis
_REFERENCE_CALLS = 150


@part
class Analysis(BaseCheck):
    """The function returns what the solution's does, on real inputs and on altered ones.

    It may return a number, an array, a Series, a DataFrame, a list of names, or a dict or tuple
    of these. One that takes an `Rng` is called many times and judged by its distribution, with
    its first axis as the draws.
    """

    function: str
    arguments: list[Argument]
    within: PositiveFloat = 1e-6  # relative to the size of the expected output
    own_work: bool = False  # calling the toolkit's or ArviZ's version earns nothing
    kind: Literal["analysis"] = "analysis"

    def default_title(self) -> str:
        return self.function

    def subject(self) -> list[str]:
        return [self.function]

    def answer_names(self) -> list[str]:
        return [self.function]

    def given_fits(self) -> list[Use]:
        uses = []
        for argument in self.arguments:
            if isinstance(argument, Fit):
                uses.append(Use(argument.model))
            elif isinstance(argument, LogLikelihood):
                names = [argument.models] if isinstance(argument.models, str) else argument.models
                uses += [Use(name, rows=("row", "log_likelihood")) for name in names]
        return uses

    def datasets(self) -> list[str]:
        return [argument.name for argument in self.arguments if isinstance(argument, Data)]

    @property
    def is_random(self) -> bool:
        return any(isinstance(argument, Rng) for argument in self.arguments)

    def call(self, case: Case, task: GradingTask, repeats: int = _REPEATS) -> CallFunction:
        return CallFunction(
            name=self.function,
            arguments=argument_values(self.arguments, case, task),
            times=repeats if self.is_random else 1,
            own_work=self.own_work,
        )

    def cases(self, solution: Solution, task: GradingTask, random: np.random.RandomState) -> list[Case]:
        cases = [Case(altered=altered, seed=int(random.randint(2**31 - 1))) for altered in (False, True)]
        for case in cases:
            calls = solution.ask(self.call(case, task, _REFERENCE_CALLS)).outputs
            case.expected = calls[0]
            if not self.is_random:
                continue
            try:
                found = [tables(outputs, numeric_shapes(case.expected)) for outputs in calls]
            except Mismatch:
                raise solution.slip(f"{self.function} must return the same shape on every call.") from None
            for key in found[0]:
                values = np.array([features(each[key]) for each in found])
                case.distribution[key] = Expectation(
                    calls=len(calls), mean=values.mean(axis=0), sd=values.std(axis=0, ddof=1)
                )
        return cases

    def mark(self, context: CheckContext) -> Mark:
        marks = []
        for case in context.task.expected_values.cases[self.label]:
            request = self.call(case, context.task)
            reply = context.conversation.ask(request)
            if reply.failure:
                return failed_to_run(reply.failure, reply.location)
            try:
                if len(reply.outputs) != request.times:
                    raise Mismatch("returned nothing.")
                calls = [aligned(outputs, case.expected) for outputs in reply.outputs]
                context.outputs.setdefault(self.function, calls[0])
                marks.append(
                    by_distribution(calls, case, self.within)
                    if self.is_random
                    else exactly(calls[0], case, self.within)
                )
            except Mismatch as mismatch:
                mark = mismatch.mark
                mark.message, mark.location = f"{self.function} {mark.message}", reply.location
                mark.mistake = f"{self.function} gives the wrong result"
                if case.altered:
                    mark.message = f"It is right on the usual inputs, but on others {mark.message}"
                    advice = "Compute it from the function's own arguments, all draws included."
                    mark.hint = f"{self.hint} {advice}".strip()
                return mark
        return marks[0]
