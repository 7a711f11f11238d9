"""What the key holds about one call of an analysis."""

from typing import Literal

from grader.model.arrays import Array
from grader.records import Record
from grader.sandbox.messages import InnerCall, Output


class Expectation(Record):
    """A random analysis' output: the mean and the sd of its features, over many calls."""

    calls: int
    mean: Array
    sd: Array
    thresholds: Array | None = None  # by column; if set, the shares below these take the place of quantiles


class CaseResult(Record):
    """What a function returned in one case."""

    expected: dict[str, Output] = {}  # of a random analysis, one call's
    distribution: dict[str, Expectation] = {}


class Case(CaseResult):
    """One call of an analysis, with the solution's result. The seed decides its arguments."""

    altered: bool  # the outcomes are redrawn and the draws changed, so that a remembered answer fails
    seed: int
    alteration: Literal["scaled", "skewed", "split"] = "scaled"  # how the draws are changed
    mistakes: dict[str, CaseResult] = {}  # by the name of the known wrong function
    inner_calls: list[InnerCall] = []  # those that the solution made to the exercise's other analyses
