"""What a rubric needs from the fit of one model."""

from grader.course.checks import Analysis, LogLikelihood, Quantity, Statistic, Trend, Unit, Waic, WaicOrder
from grader.course.plots import SamplerTable, WaicPlot
from grader.course.rubric import Rubric


def graded_statistics(rubric: Rubric, model: str) -> dict[str, list[Statistic]]:
    graded: dict[str, list[Statistic]] = {}
    for part in (*rubric.checks, *rubric.plots):
        if isinstance(part, Quantity) and part.model == model:
            graded.setdefault(part.parameter, []).extend(part.statistics)
        elif (isinstance(part, Trend) and model in (part.model, part.baseline)) or (
            isinstance(part, SamplerTable) and model in part.models
        ):
            graded.setdefault(part.parameter, []).append("mean")
    return {name: sorted(set(statistics)) for name, statistics in graded.items()}


def waic_units(rubric: Rubric, model: str) -> set[Unit]:
    units: set[Unit] = set()
    for part in (*rubric.checks, *rubric.plots):
        if (isinstance(part, Waic) and part.model == model) or (
            isinstance(part, WaicOrder | WaicPlot) and model in part.models
        ):
            units.add(part.unit)
        elif isinstance(part, Analysis) and any(isinstance(a, LogLikelihood) for a in part.arguments):
            units.add("row")
    return units
