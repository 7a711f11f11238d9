"""The arguments of one call of an analysis, from the rubric and the case's seed.

Stored keys hold the results for these arguments. A new way to make them therefore needs a new value of
`Case.alteration`, and the old ways must stay as they are.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from grader.checks.base import Use, part
from grader.checks.cases import Case
from grader.model.parameters import Parameter
from grader.sampling.fits import LOG_LIKELIHOOD_STRIDE
from grader.sandbox import messages

if TYPE_CHECKING:
    from grader.course.key import GradingTask

_CHAINS = 2
_SPLITS = (0.35, 0.7)  # where the second and the third group of split draws start


@part
class Fit:
    """An argument: reference draws, as `fit.posterior`. "W3.block_model" borrows another exercise's."""

    model: str
    log_likelihood: bool = False  # adds `fit.log_likelihood`, by row of the data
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


def fits_in(arguments: Sequence[Argument]) -> list[Use]:
    uses = []
    for argument in arguments:
        if isinstance(argument, Fit):
            uses.append(
                Use(argument.model, rows=("row", "log_likelihood") if argument.log_likelihood else None)
            )
        elif isinstance(argument, LogLikelihood):
            names = [argument.models] if isinstance(argument.models, str) else argument.models
            uses += [Use(name, rows=("row", "log_likelihood")) for name in names]
    return uses


def datasets_in(arguments: Sequence[Argument]) -> list[str]:
    return [argument.name for argument in arguments if isinstance(argument, Data)]


def argument_values(arguments: Sequence[Argument], case: Case, task: GradingTask) -> list[messages.Argument]:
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
            fit, values, log_likelihood = task.fits[given.fit], {}, {}
            if argument.log_likelihood and fit.log_likelihood is not None:
                kept = subset(len(fit.log_likelihood))
                terms = fit.log_likelihood[kept].astype(float) * factor(case.seed)
                # Stored terms are rounded, and ArviZ cannot fit a tail to values that tie.
                terms *= 1 + random.uniform(-2e-4, 2e-4, terms.shape)
                log_likelihood[_outcome(name, task)] = terms.reshape(_CHAINS, -1, terms.shape[1])
                rows = kept * LOG_LIKELIHOOD_STRIDE
            else:
                rows = subset(len(fit.parameters[given.parameters[0].name].draws))
            for block in given.parameters:
                draws = fit.parameters[block.name].draws[rows].astype(float)
                if case.altered and block.support in ("real", "positive", "ordered"):
                    # Vectors go one way and scalars the other, so that effects leave their population.
                    scale = factor(block.size == 1)
                    if case.alteration == "split":
                        draws = _split(draws, block, scale, random)
                    else:
                        draws = _widened(draws, block, skewed=case.alteration == "skewed") * scale
                values[block.name] = draws.reshape(_CHAINS, -1, *block.shape)
            coords = {block.name: block.coords for block in given.parameters}
            return messages.Draws(values=values, coords=coords, log_likelihood=log_likelihood)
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


def _outcome(model: str, task: GradingTask) -> str:
    """Names the column that a given model explains. A lender's data set comes after the exercise's own."""
    outcomes = [dataset.spec.outcomes[0] for dataset in task.datasets if dataset.spec.outcomes]
    return outcomes[-1 if "." in model else 0]


def _widened(draws: np.ndarray, block: Parameter, skewed: bool) -> np.ndarray:
    """Makes a scalar so uncertain that its mean, put in place of its draws, changes the result.

    Skew sets a median apart from a mean, and a rank correlation apart from Pearson's.
    """
    middle = np.median(draws)
    if block.size > 1:
        return draws
    if block.support == "positive":
        return middle * np.clip((draws / middle) ** 4, 0.05, 4)
    return middle + (np.where(draws > middle, 10, 2.5) if skewed else 8) * (draws - middle)


def _split(draws: np.ndarray, block: Parameter, scale: float, random: np.random.RandomState) -> np.ndarray:
    """Makes three groups of draws: two tight ones with tiny scales, set apart, and a wide one.

    A simulation's own noise hides a modest change in its inputs. Here each tight group leaves a spike in the
    output, which moves or blurs if a parameter is averaged, shuffled, or taken from one chain alone.
    """
    group = np.digitize(np.arange(len(draws)) / len(draws), _SPLITS)[:, None]
    if block.support == "positive":
        return draws * scale * np.choose(group, [0.02, 0.02, 1.5])
    low, middle, high = np.quantile(draws, [0.16, 0.5, 0.84], axis=0)
    # Neighbouring elements move in opposite directions, so that their contrasts move too.
    shift = (high - low) * random.uniform(1.2, 1.6, block.size) * (-1) ** np.arange(block.size)
    if block.support == "ordered":
        shift = shift[:1]
    return middle + np.choose(group, [0.1, 0.1, 1]) * (draws - middle) + np.choose(group, [0, 1, -1]) * shift
