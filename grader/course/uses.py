"""What a check or a plot takes from a model. Fits are made, and rubrics proofread, by these alone."""

from dataclasses import dataclass
from typing import Literal

Statistic = Literal["mean", "sd", "q5.5", "q25", "median", "q75", "q94.5"]
# "row" is a row of the data; "trial" splits each Binomial row into its Bernoulli trials.
Unit = Literal["row", "trial"]


@dataclass(frozen=True)
class Use:
    model: str
    parameter: str | None = None
    statistics: tuple[Statistic, ...] = ()  # of that parameter, wanted with their Monte Carlo errors
    scalar: bool = False  # the parameter must be a single number
    waic: Unit | None = None
