"""Everything that a rubric is written with."""

from grader.course.checks import (
    Analysis,
    Between,
    Conclusion,
    Data,
    Fit,
    Form,
    LogLikelihood,
    Quantity,
    Rng,
    SameModel,
    Structure,
    Trend,
    Value,
    Waic,
    WaicOrder,
)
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
