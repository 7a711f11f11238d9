"""What a check or a plot takes from a model. Fits are made, and rubrics proofread, by these alone."""

from dataclasses import dataclass

from grader.sampling.fits import Statistic, Unit


@dataclass(frozen=True)
class Use:
    model: str
    parameter: str | None = None
    statistics: tuple[Statistic, ...] = ()  # of that parameter, wanted with their Monte Carlo errors
    scalar: bool = False  # the parameter must be a single number
    waic: Unit | None = None
