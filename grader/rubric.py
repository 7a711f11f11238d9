"""Everything that a rubric is written with."""

from grader.checks.analyses import Analysis
from grader.checks.arguments import Between, Data, Fit, LogLikelihood, Rng, Value
from grader.checks.conclusions import Conclusion
from grader.checks.estimates import Quantity, Trend, Waic, WaicOrder
from grader.checks.models import Form, SameModel, Structure
from grader.course.plots import (
    AnalysisPlot,
    IntervalPlot,
    PosteriorPlot,
    SamplerTable,
    ShrinkagePlot,
    WaicPlot,
)
from grader.course.rubric import Mistake, Model, Rubric, Sampler, Variant

__all__ = [
    "Analysis", "AnalysisPlot", "Between", "Conclusion", "Data", "Fit", "Form", "IntervalPlot",
    "LogLikelihood", "Mistake", "Model", "PosteriorPlot", "Quantity", "Rng", "Rubric", "SameModel",
    "Sampler", "SamplerTable", "ShrinkagePlot", "Structure", "Trend", "Value", "Variant", "Waic",
    "WaicOrder", "WaicPlot",
]  # fmt: skip
