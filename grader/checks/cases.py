"""What the key holds about one call of an analysis."""

from grader.model.arrays import Array
from grader.records import Record
from grader.sandbox.messages import Output


class Expectation(Record):
    """A random analysis' output: the mean and the sd of its features, over many calls."""

    calls: int
    mean: Array
    sd: Array


class Case(Record):
    """One call of an analysis. Its arguments follow from the rubric's and these."""

    altered: bool  # the outcomes are redrawn and the draws rescaled, so a remembered answer fails
    seed: int
    expected: dict[str, Output] = {}  # of a random analysis, one call's
    distribution: dict[str, Expectation] = {}
