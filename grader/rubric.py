"""Everything that a rubric is written with."""

from grader.checks.analyses import Analysis
from grader.checks.arguments import Between, Data, Fit, LogLikelihood, Rng, Value
from grader.checks.base import Mistake
from grader.checks.conclusions import Conclusion
from grader.checks.criteria import Loo, LooOrder, Waic, WaicOrder
from grader.checks.estimates import Quantity, Trend
from grader.checks.models import Form, SameModel, Structure
from grader.checks.prior_predictive import PriorPredictive
from grader.checks.written import Written
from grader.course.plots import (
    AnalysisPlot,
    IntervalPlot,
    PosteriorPlot,
    SamplerTable,
    ShrinkagePlot,
    SlopeShrinkagePlot,
    WaicPlot,
)
from grader.course.rubric import Model, Rubric, Sampler, Variant

__all__ = [
    "Analysis", "AnalysisPlot", "Between", "Conclusion", "Data", "Fit", "Form", "IntervalPlot",
    "LogLikelihood", "Loo", "LooOrder", "Mistake", "Model", "PosteriorPlot", "PriorPredictive", "Quantity",
    "Rng", "Rubric", "SameModel", "Sampler", "SamplerTable", "ShrinkagePlot", "SlopeShrinkagePlot",
    "Structure", "Trend", "Value", "Variant", "Waic", "WaicOrder", "WaicPlot", "Written",
]  # fmt: skip
