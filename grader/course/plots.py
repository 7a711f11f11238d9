"""The kinds of plot that a rubric can ask for. `grader.judging.figures` fills them with data."""

from typing import Annotated, Literal

from pydantic import Field

from grader.checks.base import Use, part
from grader.sampling.fits import Unit


@part
class PosteriorPlot:
    """A scalar's posterior density in one model, the student's over the reference's."""

    model: str
    parameter: str
    kind: Literal["posterior"] = "posterior"

    def uses(self) -> list[Use]:
        return [Use(self.model, self.parameter, scalar=True)]


@part
class IntervalPlot:
    """Medians and 89% intervals of parameters, in each of the models that has them."""

    models: list[str]
    parameters: list[str]
    kind: Literal["intervals"] = "intervals"

    def uses(self) -> list[Use]:
        return [Use(name) for name in self.models]


@part
class WaicPlot:
    """WAIC with its standard error."""

    models: list[str]
    unit: Unit = "row"
    kind: Literal["waic"] = "waic"

    def uses(self) -> list[Use]:
        return [Use(name, rows=(self.unit, "waic")) for name in self.models]


@part
class ShrinkagePlot:
    """Each cluster's mean outcome beside its intercept's posterior median."""

    model: str
    parameter: str
    cluster: str  # a column of the data; any other word, such as "tank", means one cluster per row
    link: Literal["logit", "log", "identity"] = "logit"
    kind: Literal["shrinkage"] = "shrinkage"

    def uses(self) -> list[Use]:
        return [Use(self.model, self.parameter)]


@part
class SlopeShrinkagePlot:
    """Each cluster's mean outcomes at the two values of a predictor, joined to the model's estimates."""

    model: str
    intercept: str
    slope: str
    cluster: str  # a column of the data
    predictor: str  # a column of zeros and ones
    link: Literal["logit", "log", "identity"] = "logit"
    kind: Literal["slope shrinkage"] = "slope shrinkage"

    def uses(self) -> list[Use]:
        return [Use(self.model, self.intercept), Use(self.model, self.slope)]


@part
class AnalysisPlot:
    """What an analysis returned, beside what was expected.

    Each key or column is a series of its own. A random analysis shows a density, or an interval
    for each column of its draws.
    """

    function: str
    title: str
    x_label: str
    y_label: str = ""
    first: int = 1  # the number of the first element, where the result has no numeric labels
    kind: Literal["analysis"] = "analysis"

    def uses(self) -> list[Use]:
        return []


@part
class SamplerTable:
    """Divergences, and a scalar's effective sample size and sd, by model or accepted variant."""

    models: list[str]
    parameter: str
    kind: Literal["sampler"] = "sampler"

    def uses(self) -> list[Use]:
        return [Use(name, self.parameter, ("mean",), scalar=True) for name in self.models]


Plot = Annotated[
    PosteriorPlot
    | IntervalPlot
    | WaicPlot
    | ShrinkagePlot
    | SlopeShrinkagePlot
    | AnalysisPlot
    | SamplerTable,
    Field(discriminator="kind"),
]
