"""A rubric: an exercise's models, checks, hints and plots."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from grader.checks.base import Builder, Mistake, Use, part
from grader.checks.kinds import Check, with_ids
from grader.course.plots import Plot
from grader.sampling.fits import RowNeed, Statistic


@part
class Sampler:
    """How the reference fit is made. Draws are added until the fit is good enough to grade by."""

    target_accept: float = 0.9
    tune: PositiveInt = 1000
    draws: PositiveInt = 2500  # in each of four chains, at first
    allowance: str = ""  # why this fit may diverge or mix poorly
    method: Literal["nuts", "quadrature"] = "nuts"  # quadrature suits a single scalar


@part
class Variant:
    """Another accepted model, with a stored fit of its own."""

    builder: Builder
    parameters: list[str]
    label: str
    sampler: Sampler = Sampler()


@part
class Model:
    """A function that the student writes, from a data frame to a PyMC model.

    `parameters` are variables of the solution's model that together fix all of its free ones.
    An open model lists, as `required`, those that the statement names.
    """

    name: str
    parameters: list[str]
    ordered_levels: tuple[str, ...] = ()  # vectors whose order the statement fixes, such as treatments
    required: tuple[str, ...] | None = None
    sampler: Sampler = Sampler()
    variants: tuple[Variant, ...] = ()
    mistakes: tuple[Mistake, ...] = ()

    @property
    def open(self) -> bool:
        return self.required is not None


@part
class Rubric:
    data: str | None
    models: list[Model]
    checks: Annotated[list[Check], Field(min_length=1), AfterValidator(with_ids)]
    hints: Annotated[list[str], Field(min_length=1)]
    plots: tuple[Plot, ...] = ()
    seconds: PositiveFloat = 10  # processor time for one call of a student's function
    sampling_seconds: PositiveFloat = 300  # for one sampled fit

    @property
    def points(self) -> float:
        return sum(check.points for check in self.checks)

    @property
    def answer_names(self) -> list[str]:
        """Lists the names that a student's file must define."""
        return [
            *(model.name for model in self.models),
            *dict.fromkeys(name for check in self.checks for name in check.answer_names()),
        ]

    def uses_of(self, model: str) -> list[Use]:
        return [use for each in (*self.checks, *self.plots) for use in each.uses() if use.model == model]

    def graded_statistics(self, model: str) -> dict[str, list[Statistic]]:
        graded: dict[str, set[Statistic]] = {}
        for use in self.uses_of(model):
            if use.parameter and use.statistics:
                graded.setdefault(use.parameter, set()).update(use.statistics)
        return {name: sorted(statistics) for name, statistics in graded.items()}

    def row_needs(self, model: str) -> set[RowNeed]:
        return {use.rows for use in self.uses_of(model) if use.rows}

    @property
    def given_fits(self) -> dict[str, set[RowNeed]]:
        """Names the reference fits that analyses are given, each with what it must hold about its rows."""
        given: dict[str, set[RowNeed]] = {}
        for use in (use for check in self.checks for use in check.given_fits()):
            given.setdefault(use.model, set()).update([use.rows] if use.rows else [])
        return given
