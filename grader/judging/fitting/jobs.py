"""What a sampling process is asked, and what it answers."""

from grader.course.fits import Fit
from grader.course.uses import Statistic, Unit
from grader.maths.arrays import Array
from grader.maths.tape import Tape
from grader.records import Record


class Rows(Record):
    """How terms of the likelihood add up to one log likelihood per unit of observation."""

    steps: Array
    starts: Array  # each unit is the sum of the steps from its start to the next
    constants: Array
    normalised: bool = False  # rebuilt from chances of success, so no constant can be missing


class SamplerSettings(Record):
    chains: int
    tune: int
    draws: int
    target_accept: float
    seed: int
    seconds: float


class Job(Record):
    tape: Tape
    terms: Array
    starts: Array  # points with a finite density
    parameters: dict[str, Array]
    graded: dict[str, list[Statistic]]  # what needs a Monte Carlo error
    rows: dict[Unit, Rows] = {}
    settings: SamplerSettings


class Outcome(Record):
    fit: Fit | None = None
    problem: str = ""
