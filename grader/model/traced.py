"""A model as plain data: one tape, and which of its steps are variables and terms of the density."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from grader.model.arrays import Array
from grader.model.tape import Op, Tape
from grader.records import Record

NO_STEPS = np.zeros(0, np.int32)


class Distribution(Record):
    """A distribution, for use in messages. An argument is a number or the names that it comes from."""

    family: str = Field(max_length=200)
    arguments: list[float | str] = Field(default=[], max_length=10)

    def __str__(self) -> str:
        shown = [f"{value:.4g}" if isinstance(value, float) else value for value in self.arguments]
        return f"{self.family}({', '.join(shown)})" if shown else self.family


class Variable(Record):
    """A free variable or a Deterministic."""

    name: str
    steps: Array  # in the variable's own shape
    coords: dict[str, list[str | int | float]] = {}  # by dimension, if the model names all of them


class FreeVariable(Record):
    """How a free variable enters the tape. Each array has one entry per unconstrained element."""

    name: str
    distribution: Distribution
    transformed: bool
    copies: Array  # copies of copies of inputs, which leaves room for two rewrites
    centres: Array  # a typical value, given the variables before it
    scales: Array = NO_STEPS  # for a location and scale family, which can be made non-centred
    terms: Array  # of the log density, with the Jacobian; one per element wherever they separate


class ObservedVariable(Record):
    """An observed variable, or a Potential."""

    name: str
    distribution: Distribution | None  # None for a Potential
    terms: Array
    observed: Array = NO_STEPS
    trials: Array = NO_STEPS  # these two are for the Binomial and the Bernoulli
    chances: Array = NO_STEPS


class TracedModel(Record):
    tape: Tape
    variables: list[Variable]
    free_variables: list[FreeVariable]
    observed_variables: list[ObservedVariable]

    @model_validator(mode="after")
    def _refers_to_its_tape(self) -> Self:
        tape = self.tape
        flat = [steps for p in self.free_variables for steps in (p.copies, p.centres, p.scales, p.terms)]
        flat += [steps for factor in self.observed_variables for steps in (factor.terms, factor.chances)]
        for steps in flat + [variable.steps.ravel() for variable in self.variables]:
            if steps.dtype != np.int32 or steps.ndim != 1 or ((steps < 0) | (steps >= tape.codes.size)).any():
                raise ValueError("a variable is not on the tape")
        copies = joined([prior.copies for prior in self.free_variables])
        for _ in range(2):
            if (tape.codes[copies] != Op.COPY).any():
                raise ValueError("a free variable is not an input")
            copies = sources = tape.operands[copies, 0]
        in_order = np.array_equal(tape.operands[sources, 0], np.arange(tape.inputs))
        if not in_order or (tape.codes[sources] != Op.INPUT).any():
            raise ValueError("the inputs are not the free variables")
        for prior in self.free_variables:
            if prior.centres.size != prior.copies.size or prior.scales.size not in (0, prior.copies.size):
                raise ValueError("a free variable's arrays differ in length")
            if any((steps >= prior.copies[: steps.size]).any() for steps in (prior.centres, prior.scales)):
                raise ValueError("a free variable comes before its own centre or scale")
        return self

    @property
    def owners(self) -> np.ndarray:
        """For each input, the index of its prior."""
        return np.repeat(
            np.arange(len(self.free_variables)), [prior.copies.size for prior in self.free_variables]
        )

    def about_centres(self) -> Tape:
        """The tape whose inputs are each variable's distance from its centre."""
        copies = joined([prior.copies for prior in self.free_variables])
        centres = joined([prior.centres for prior in self.free_variables])
        return self.tape.rewrite(copies, Op.ADD, self.tape.operands[copies, 0], centres)


def joined(steps: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([NO_STEPS, *(part.ravel() for part in steps)])
