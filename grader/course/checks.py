"""The kinds of check that a rubric can hold. `grader.checks` marks each of them."""

from dataclasses import KW_ONLY
from typing import Annotated, Literal

from pydantic import Field, JsonValue, PositiveFloat

from grader.course.parts import part
from grader.course.uses import Use
from grader.sampling.fits import Statistic, Unit


@part
class BaseCheck:
    _: KW_ONLY
    points: PositiveFloat = 1
    title: str = ""  # made from the check's fields when empty
    hint: str = ""  # shown when the check fails
    hidden: bool = False  # left out of the public key

    @property
    def label(self) -> str:
        return self.title or self.default_title()

    def default_title(self) -> str:
        raise NotImplementedError

    def uses(self) -> list[Use]:
        return []


@part
class SameModel(BaseCheck):
    """The model has the density that the statement gives."""

    model: str
    kind: Literal["same"] = "same"

    def uses(self) -> list[Use]:
        return [Use(self.model)]

    def default_title(self) -> str:
        return f"{self.model} is the stated model"


@part
class Form(BaseCheck):
    """These parameters are written in this form, which the density cannot show."""

    model: str
    parameters: list[str]
    form: Literal["centred", "non-centred"]
    kind: Literal["form"] = "form"

    def uses(self) -> list[Use]:
        return [Use(self.model, name) for name in self.parameters]

    def default_title(self) -> str:
        return f"{self.model} is {self.form} in {', '.join(self.parameters)}"


@part
class Structure(BaseCheck):
    """Of the columns `among`, an open model responds to `predictors` and no other."""

    model: str
    predictors: list[str]
    among: list[str]
    interaction: bool = False
    kind: Literal["structure"] = "structure"

    def uses(self) -> list[Use]:
        return [Use(self.model)]

    def default_title(self) -> str:
        return f"{self.model} has the stated predictors"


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


@part
class Waic(BaseCheck):
    """The model's WAIC, on the deviance scale, lies near the reference's."""

    model: str
    within: PositiveFloat
    unit: Unit = "row"
    kind: Literal["waic"] = "waic"

    def uses(self) -> list[Use]:
        return [Use(self.model, waic=self.unit)]

    def default_title(self) -> str:
        return f"{self.model}: WAIC{' per trial' * (self.unit == 'trial')}"


@part
class WaicOrder(BaseCheck):
    """Pairs that the reference separates clearly keep their order, and ties stay ties."""

    models: Annotated[list[str], Field(min_length=2)]
    unit: Unit = "row"
    kind: Literal["waic_order"] = "waic_order"

    def uses(self) -> list[Use]:
        return [Use(name, waic=self.unit) for name in self.models]

    def default_title(self) -> str:
        return f"The order by WAIC{' per trial' * (self.unit == 'trial')}"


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


@part
class Conclusion(BaseCheck):
    """A multiple-choice question. The solution's variable `name` holds the right letter."""

    name: str
    question: str
    options: Annotated[list[str], Field(min_length=2, max_length=26)]  # lettered a, b, c, ... in this order
    why: str  # shown after marking, and kept out of the public key
    kind: Literal["conclusion"] = "conclusion"

    def default_title(self) -> str:
        return self.question


Check = Annotated[
    SameModel | Form | Structure | Quantity | Trend | Waic | WaicOrder | Analysis | Conclusion,
    Field(discriminator="kind"),
]
