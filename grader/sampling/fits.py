"""A fit, reduced to what checks and plots need. Reference fits and students' have the same shape."""

from typing import Literal

import numpy as np

from grader.model.arrays import Array
from grader.records import Record
from grader.sampling.waic import Pointwise

Statistic = Literal["mean", "sd", "q5.5", "q25", "median", "q75", "q94.5"]
# "row" is a row of the data; "trial" splits each Binomial row into its Bernoulli trials.
Unit = Literal["row", "trial"]
Criterion = Literal["waic", "loo"]
# What can be made from the log likelihood of each unit: a criterion, or the matrix of its draws.
RowSummary = Literal["waic", "loo", "log_likelihood"]
RowNeed = tuple[Unit, RowSummary]
LOG_LIKELIHOOD_STRIDE = 2  # the log likelihood is kept for every second one of the kept draws

PROBABILITIES: dict[Statistic, float] = {
    "q5.5": 0.055,
    "q25": 0.25,
    "median": 0.5,
    "q75": 0.75,
    "q94.5": 0.945,
}


class Posterior(Record):
    """One parameter. Each array has an entry per element."""

    draws: Array  # thinned; draws by elements
    statistics: dict[Statistic, Array]
    errors: dict[Statistic, Array]  # Monte Carlo errors, of the statistics that were asked for
    ess: float  # the worst element's, in the bulk
    r_hat: float

    @property
    def spread(self) -> np.ndarray:
        """The sd of a Normal with the same 89% interval. It exists whatever the tails."""
        return (self.statistics["q94.5"] - self.statistics["q5.5"]) / 3.2


class CriterionEstimate(Record):
    pointwise: Pointwise
    error: float  # Monte Carlo
    pareto_k: Array | None = None  # of each observation, for LOO


class FitSummary(Record):
    parameters: dict[str, Posterior]
    draws: int
    divergences: int
    waic: dict[Unit, CriterionEstimate] = {}
    loo: dict[Unit, CriterionEstimate] = {}
    log_likelihood: Array | None = None  # thinned; kept for small data sets, and for analyses
    prior_spreads: dict[str, Array] = {}  # in a reference fit

    def estimates(self, criterion: Criterion) -> dict[Unit, CriterionEstimate]:
        return self.loo if criterion == "loo" else self.waic

    @property
    def row_summaries(self) -> set[RowNeed]:
        held: set[RowNeed] = {(unit, "waic") for unit in self.waic}
        held |= {(unit, "loo") for unit in self.loo}
        if self.log_likelihood is not None:
            held.add(("row", "log_likelihood"))
        return held
