"""A tape: a calculation as a list of scalar operations, in plain arrays.

A student's model leaves the sandbox as a tape. Whatever the student's code did, the tape is
the model that is compared and sampled, so there is no density or draw to forge.
"""

from enum import IntEnum
from typing import Self

import numpy as np
from pydantic import model_validator

from grader.model.arrays import Array
from grader.records import Record

MAX_STEPS = 2_000_000
MAX_INPUTS = 5_000

Op = IntEnum(  # type: ignore[misc]
    "Op",
    "INPUT CONSTANT COPY ADD SUBTRACT MULTIPLY DIVIDE POWER NEGATE ABS SQRT EXP EXPM1 LOG LOG1P SIGMOID "
    "SOFTPLUS LOG_GAMMA ERF ERFC LESS LESS_EQUAL EQUAL MAXIMUM MINIMUM SELECT MULTIPLY_ADD SINH "
    "ERFCX TAN",
    start=0,
)
# Rare functions, which NumPy and SciPy evaluate. Their codes follow those of `Op`.
LIBRARY_FUNCTIONS = (
    "sin", "cos", "arcsin", "arccos", "arctan", "arctan2", "arcsinh",
    "arccosh", "arctanh", "exp2", "log2", "log10", "floor", "ceil", "trunc", "mod",
    "erfinv", "erfcinv", "ndtri_exp", "gamma", "psi", "gammainc", "gammaincc", "gammaincinv",
    "gammainccinv", "betainc", "betaincinv", "owens_t", "i0", "i1", "iv", "ive", "kve",
)  # fmt: skip


class Tape(Record):
    """Step i applies `codes[i]` to the results of the earlier steps `operands[i]`.

    An operation with fewer than three operands repeats its first. For INPUT and CONSTANT the
    operands are an index into the inputs or into `constants`.
    """

    codes: Array
    operands: Array
    constants: Array
    inputs: int

    @model_validator(mode="after")
    def _stays_in_bounds(self) -> Self:
        # The compiled loops check no index, so nothing that fails here may reach them.
        codes, operands = self.codes, self.operands
        well_formed = (
            (codes.dtype, operands.dtype, self.constants.dtype) == (np.uint8, np.int32, np.float64)
            and codes.ndim == self.constants.ndim == 1
            and operands.shape == (codes.size, 3)
            and codes.size <= MAX_STEPS
            and 0 <= self.inputs <= MAX_INPUTS
        )
        if not well_formed or (codes >= len(Op) + len(LIBRARY_FUNCTIONS)).any():
            raise ValueError("the tape is malformed")
        limits = np.arange(codes.size)
        limits[codes == Op.INPUT] = self.inputs
        limits[codes == Op.CONSTANT] = self.constants.size
        if (operands < 0).any() or (operands >= limits[:, None]).any():
            raise ValueError("a step of the tape refers to nothing")
        return self

    def computing(self, outputs: np.ndarray) -> tuple["Tape", np.ndarray]:
        """The tape of only those steps that `outputs` need, and the places of `outputs` in it."""
        from grader.model.kernels import copy_needed

        needed = self.upstream(outputs)
        count, places = np.count_nonzero(needed), np.empty(needed.size, np.int32)
        codes, operands = np.empty(count, np.uint8), np.empty((count, 3), np.int32)
        copy_needed(self.codes, self.operands, needed, places, codes, operands)
        return self.model_copy(update={"codes": codes, "operands": operands}), places[outputs]

    def append(self, op: int, *operands: np.ndarray) -> tuple["Tape", np.ndarray]:
        """The tape with one more elementwise operation, and the steps that hold its results."""
        rows = operand_rows(operands)
        codes = np.concatenate([self.codes, np.full(len(rows), op, np.uint8)])
        longer = self.model_copy(update={"codes": codes, "operands": np.concatenate([self.operands, rows])})
        return longer, np.arange(self.codes.size, codes.size)

    def with_constants(self, values: np.ndarray) -> tuple["Tape", np.ndarray]:
        """The tape with these numbers as well, and the steps that hold them."""
        distinct, places = np.unique(values, return_inverse=True)
        longer = self.model_copy(update={"constants": np.concatenate([self.constants, distinct])})
        longer, steps = longer.append(Op.CONSTANT, self.constants.size + np.arange(distinct.size))
        return longer, steps[places.ravel()].reshape(np.shape(values))

    def upstream(self, steps: np.ndarray) -> np.ndarray:
        """For each step, whether any of `steps` is computed from it, or is it."""
        from grader.model.kernels import mark_needed

        marks = np.zeros(self.codes.size, bool)
        marks[steps] = True
        mark_needed(self.codes, self.operands, marks)
        return marks

    def downstream(self, steps: np.ndarray) -> np.ndarray:
        """For each step, whether it is computed from any of `steps`, or is one of them."""
        from grader.model.kernels import mark_downstream

        marks = np.zeros(self.codes.size, bool)
        marks[steps] = True
        mark_downstream(self.codes, self.operands, marks)
        return marks

    def repeated(
        self, steps: np.ndarray, sources: np.ndarray, values: np.ndarray, outputs: np.ndarray
    ) -> tuple["Tape", np.ndarray]:
        """Computes `steps` again for each of the steps `values`, which stands in for all of `sources`.

        Also gives, for each value, the new steps of `outputs`.
        """
        steps = np.setdiff1d(steps, sources)
        places, operands, results = np.arange(self.codes.size, dtype=np.int32), [self.operands], []
        for repeat, value in enumerate(values):
            places[sources] = value
            places[steps] = self.codes.size + repeat * steps.size + np.arange(steps.size)
            operands.append(places[self.operands[steps]])
            results.append(places[outputs])
        codes = np.concatenate([self.codes, np.tile(self.codes[steps], len(values))])
        longer = self.model_copy(update={"codes": codes, "operands": np.concatenate(operands)})
        return longer, np.array(results)

    def rewrite(self, steps: np.ndarray, op: int, *operands: np.ndarray) -> "Tape":
        codes, rows = self.codes.copy(), self.operands.copy()
        codes[steps], rows[steps] = op, operand_rows(operands)
        return Tape(codes=codes, operands=rows, constants=self.constants, inputs=self.inputs)

    def with_stable_logistics(self) -> "Tape":
        """With exp(x) / (1 + exp(x)) as one step, as PyTensor would have it. It overflows in a heavy tail."""
        quotients = np.flatnonzero(self.codes == Op.DIVIDE)
        top, bottom = self.operands[quotients, :2].T
        shaped = (self.codes[top] == Op.EXP) & (self.codes[bottom] == Op.ADD)
        quotients, top, addends = quotients[shaped], top[shaped], self.operands[bottom[shaped], :2]
        ones = np.flatnonzero(self.codes == Op.CONSTANT)
        ones = ones[self.constants[self.operands[ones, 0]] == 1]
        found = (addends == top[:, None]).any(axis=1) & np.isin(addends, ones).any(axis=1)
        return self.rewrite(quotients[found], Op.SIGMOID, self.operands[top[found], 0])

    def without_parameter_checks(self) -> "Tape":
        """Without PyMC's checks that parameters are valid, which can be most of the work."""
        otherwise = self.operands[:, 2]
        checks = np.flatnonzero(
            (self.codes == Op.SELECT) & (self.codes[otherwise.clip(max=self.codes.size - 1)] == Op.CONSTANT)
        )
        checks = checks[np.isnan(self.constants[self.operands[otherwise[checks], 0]])]
        return self.rewrite(checks, Op.COPY, self.operands[checks, 1])


def operand_rows(operands: tuple[np.ndarray, ...]) -> np.ndarray:
    rows = np.empty((*np.broadcast(*operands).shape, 3), np.int32)
    for column in range(3):
        rows[..., column] = operands[column if column < len(operands) else 0]
    return rows.reshape(-1, 3)
