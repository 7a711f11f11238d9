"""The arguments of one call of an analysis, from the rubric and the case's seed.

A key holds the results for these arguments, so a change here needs a new format of the key.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from grader.checks.base import part
from grader.checks.cases import Case
from grader.model.probes import Parameter
from grader.sandbox import messages

if TYPE_CHECKING:
    from grader.course.key import GradingTask

_CHAINS = 2


@part
class Fit:
    """An argument: reference draws, as `fit.posterior`. "W3.block_model" borrows another exercise's."""

    model: str
    kind: Literal["fit"] = "fit"


@part
class LogLikelihood:
    """An argument: a draws-by-rows matrix. Several models give a dict of them by name."""

    models: str | list[str]
    kind: Literal["log_likelihood"] = "log_likelihood"


@part
class Data:
    """An argument: the exercise's data frame, or another data set by name."""

    name: str = ""
    kind: Literal["data"] = "data"


@part
class Between:
    """An argument: a number that differs from call to call, and is whole if both ends are."""

    low: int | float
    high: int | float
    kind: Literal["between"] = "between"


@part
class Value:
    """An argument that is always the same."""

    value: JsonValue
    kind: Literal["value"] = "value"


@part
class Rng:
    """An argument: a seeded `numpy.random.Generator`."""

    kind: Literal["rng"] = "rng"


Argument = Annotated[Fit | LogLikelihood | Data | Between | Value | Rng, Field(discriminator="kind")]


def argument_values(arguments: list[Argument], case: Case, task: GradingTask) -> list[messages.Argument]:
    random = np.random.RandomState(case.seed)  # its stream is frozen, unlike a Generator's
    values = [_argument(argument, case, task, random) for argument in arguments]
    if case.altered and len(values) == 1 and isinstance(values[0], messages.Frame):
        values[0].shuffle = case.seed  # the answer may not depend on the outcomes at all
    return values


def _argument(
    argument: Argument, case: Case, task: GradingTask, random: np.random.RandomState
) -> messages.Argument:
    def subset(count: int) -> np.ndarray:
        return random.permutation(count)[: count * 3 // 4 // _CHAINS * _CHAINS]

    def factor(side: int) -> float:
        return random.uniform(*((0.45, 0.7), (1.4, 1.8))[side % 2]) if case.altered else 1.0

    def matrix(name: str) -> np.ndarray:
        values = task.fits[task.expected_values.given[name].fit].log_likelihood
        assert values is not None
        return values[subset(len(values))].astype(float) * factor(case.seed)

    match argument:
        case Fit(model=name):
            given = task.expected_values.given[name]
            parameters = task.fits[given.fit].parameters
            rows = subset(len(parameters[given.parameters[0].name].draws))
            values = {}
            for block in given.parameters:
                draws = parameters[block.name].draws[rows].astype(float)
                if case.altered and block.support != "bounded":
                    # Vectors go one way and scalars the other, so that effects leave their population.
                    draws = _widened(draws, block) * factor(block.size == 1)
                values[block.name] = draws.reshape(_CHAINS, -1, *block.shape)
            return messages.Draws(
                values=values, coords={block.name: block.coords for block in given.parameters}
            )
        case LogLikelihood(models=names):
            return messages.Matrices(
                values=matrix(names) if isinstance(names, str) else {n: matrix(n) for n in names}
            )
        case Data(name=name):
            own = name in ("", task.exercise.rubric.data)
            replaced = task.expected_values.redrawn if own and case.altered else {}
            return messages.Frame(name=name or task.exercise.rubric.data, replaced=replaced)
        case Between(low=low, high=high):
            # The two cases take opposite halves of the range, so that one answer cannot serve both.
            share = random.uniform(0.6, 1) if case.altered else random.uniform(0, 0.4)
            whole = isinstance(low, int) and isinstance(high, int)
            return messages.Plain(
                value=int(low + share * (high + 1 - low)) if whole else low + share * (high - low)
            )
        case Value(value=value):
            return messages.Plain(value=value)
        case Rng():
            return messages.Generator(seed=int(random.randint(2**31 - 1)))


def _widened(draws: np.ndarray, block: Parameter) -> np.ndarray:
    """With scalars this uncertain, a mean put in place of the draws shows."""
    middle = np.median(draws)
    if block.size > 1:
        return draws
    if block.support == "positive":
        return middle * np.clip((draws / middle) ** 4, 0.05, 4)
    return middle + 8 * (draws - middle)
