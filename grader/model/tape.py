"""A tape: a calculation as a list of operations, in plain arrays.

A student's model leaves the sandbox as a tape. Whatever the student's code did, the tape is
the model that is compared and sampled, so there is no density or draw to forge.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from grader.model.arrays import Array
from grader.records import Record

MAX_STEPS = 5_000_000
MAX_INPUTS = 5_000
MAX_CONSTANTS = 10_000_000
SHAPE_SIZE = 3  # the rows, the inner length and the columns of a whole-array step

Op = IntEnum(  # type: ignore[misc]
    "Op",
    "INPUT CONSTANT COPY ADD SUBTRACT MULTIPLY DIVIDE POWER NEGATE ABS SQRT EXP EXPM1 LOG LOG1P SIGMOID "
    "SOFTPLUS LOG_GAMMA ERF ERFC LESS LESS_EQUAL EQUAL MAXIMUM MINIMUM SELECT MULTIPLY_ADD SINH "
    "ERFCX TAN PACK UNPACK CHOLESKY SOLVE PRODUCT DATA_PRODUCT",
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

    Large matrices have whole-array steps, which `algebra.py` describes. Their operands are the first and
    the last of a run of PACK steps, and a CONSTANT at which their shape starts. A PACK copies its first
    operand, and its second is the PACK before it, so a run is always kept whole. An UNPACK copies its
    first operand out of a run, once its second, the whole-array step, has been done.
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
            and self.constants.flags.c_contiguous
            and self.constants.size <= MAX_CONSTANTS
            and 0 <= self.inputs <= MAX_INPUTS
        )
        if not well_formed or (codes >= len(Op) + len(LIBRARY_FUNCTIONS)).any():
            raise ValueError("the tape is malformed")
        limits = np.arange(codes.size, dtype=np.int32)
        limits[codes == Op.INPUT] = self.inputs
        limits[codes == Op.CONSTANT] = self.constants.size
        if (operands < 0).any() or (operands >= limits[:, None]).any():
            raise ValueError("a step of the tape refers to nothing")
        if ((codes >= Op.PACK) & (codes < len(Op))).any() and not self._has_sound_arrays():
            raise ValueError("a whole-array step of the tape is malformed")
        return self

    def _has_sound_arrays(self) -> bool:
        """Checks that each run has its step's shape, and that nothing can see it change in place."""
        codes, operands, steps = self.codes, self.operands, self._array_steps()
        first, last, constant = operands[steps].T
        slots = operands[constant, 0]
        if (codes[constant] != Op.CONSTANT).any() or (slots > self.constants.size - SHAPE_SIZE).any():
            return False
        rows, inner, columns = shapes = self._shapes(steps)
        if not ((shapes >= 1) & (shapes <= MAX_STEPS) & (shapes == np.floor(shapes))).all():
            return False
        data = SHAPE_SIZE + rows * inner * (codes[steps] == Op.DATA_PRODUCT)
        packs, lengths = np.flatnonzero(codes == Op.PACK), steps - first
        if (
            (last != steps - 1).any()
            or (lengths != run_length(codes[steps], rows, inner, columns)).any()
            or ((codes[steps] <= Op.SOLVE) & (inner != rows)).any()
            or (slots + data > self.constants.size).any()
            or lengths.sum() != packs.size
        ):
            return False
        owners = np.repeat(steps, lengths)  # the whole-array step that each PACK should belong to
        places = np.arange(packs.size) - np.repeat(lengths.cumsum() - lengths, lengths)
        unpacks, chained = np.flatnonzero(codes == Op.UNPACK), packs[places > 0]
        if (packs != np.repeat(first, lengths) + places).any() or (operands[chained, 1] != chained - 1).any():
            return False
        sources = operands[unpacks, 0]
        if (codes[sources] != Op.PACK).any():
            return False
        may_read = np.zeros(operands.shape, bool)
        may_read[codes <= Op.CONSTANT] = may_read[chained, 1] = may_read[steps, :2] = True
        may_read[unpacks, 0] = True
        reads = np.column_stack([codes.take(column, mode="clip") for column in operands.T]) == int(Op.PACK)
        waits = operands[unpacks, 1] == owners[np.searchsorted(packs, sources)]
        return bool(waits.all() and not (reads & ~may_read).any())

    def _array_steps(self) -> np.ndarray:
        return np.flatnonzero((self.codes >= int(Op.CHOLESKY)) & (self.codes < len(Op)))

    def _shapes(self, steps: np.ndarray) -> np.ndarray:
        return self.constants[self.operands[self.operands[steps, 2], 0] + np.arange(SHAPE_SIZE)[:, None]]

    @property
    def cost(self) -> float:
        """Estimates the work of one evaluation, in scalar steps."""
        if self.codes.max(initial=0) < Op.PACK:
            return self.codes.size
        # A call out to SciPy costs about as much as 20,000 steps, and BLAS multiplies 20 pairs in one.
        calls = np.count_nonzero(self.codes >= int(Op.CHOLESKY))
        return float(
            self.codes.size + 20_000 * calls + self._shapes(self._array_steps()).prod(axis=0).sum() / 20
        )

    def computing(self, outputs: np.ndarray) -> tuple["Tape", np.ndarray]:
        """Gives the tape of only those steps that `outputs` need, and the places of `outputs` in it."""
        from grader.model.walks import copy_needed

        needed = self.upstream(outputs)
        count, places = np.count_nonzero(needed), np.empty(needed.size, np.int32)
        codes, operands = np.empty(count, np.uint8), np.empty((count, 3), np.int32)
        copy_needed(self.codes, self.operands, needed, places, codes, operands)
        return self.model_copy(update={"codes": codes, "operands": operands}), places[outputs]

    def append(self, op: int, *operands: np.ndarray) -> tuple["Tape", np.ndarray]:
        """Gives the tape with one more elementwise operation, and the steps that hold its results."""
        rows = operand_rows(operands)
        codes = np.concatenate([self.codes, np.full(len(rows), op, np.uint8)])
        longer = self.model_copy(update={"codes": codes, "operands": np.concatenate([self.operands, rows])})
        return longer, np.arange(self.codes.size, codes.size)

    def with_constants(self, values: np.ndarray) -> tuple["Tape", np.ndarray]:
        """Gives the tape with these numbers as well, and the steps that hold them."""
        distinct, places = np.unique(values, return_inverse=True)
        longer = self.model_copy(update={"constants": np.concatenate([self.constants, distinct])})
        longer, steps = longer.append(Op.CONSTANT, self.constants.size + np.arange(distinct.size))
        return longer, steps[places.ravel()].reshape(np.shape(values))

    def upstream(self, steps: np.ndarray) -> np.ndarray:
        """Says for each step whether any of `steps` is computed from it, or is it."""
        from grader.model.walks import mark_needed

        marks = np.zeros(self.codes.size, bool)
        marks[steps] = True
        mark_needed(self.codes, self.operands, marks)
        return marks

    def downstream(self, steps: np.ndarray) -> np.ndarray:
        """Says for each step whether it is computed from any of `steps`, or is one of them."""
        from grader.model.walks import spread_marks

        marks = np.zeros(self.codes.size, np.int64)
        marks[steps] = 1
        spread_marks(self.codes, self.operands, marks)
        return marks.astype(bool)

    def repeated(
        self, steps: np.ndarray, sources: np.ndarray, values: np.ndarray, outputs: np.ndarray
    ) -> tuple["Tape", np.ndarray]:
        """Computes `steps` again for each of the steps `values`, which stands in for all of `sources`.

        Also gives, for each value, the new steps of `outputs`.
        """
        arrays = np.intersect1d(steps, self._array_steps())
        runs = [np.arange(self.operands[step, 0], step) for step in arrays]  # each needs a run of its own
        steps = np.setdiff1d(np.concatenate([steps, *runs]), sources)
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
        """Gives the tape with another operation at `steps`. ValueError is raised if that is malformed."""
        if not steps.size:
            return self
        codes, rows = self.codes.copy(), self.operands.copy()
        codes[steps], rows[steps] = op, operand_rows(operands)
        # One elementwise operation on earlier steps can replace another with no check of the whole tape.
        old, read = self.codes[steps], rows[steps]
        elementwise = Op.COPY <= op < Op.PACK and ((old >= int(Op.COPY)) & (old < int(Op.PACK))).all()
        if elementwise and ((read >= 0) & (read < steps[..., None])).all() and (codes[read] != Op.PACK).all():
            return self.model_copy(update={"codes": codes, "operands": rows})
        return Tape(codes=codes, operands=rows, constants=self.constants, inputs=self.inputs)

    def with_stable_logistics(self) -> "Tape":
        """Makes exp(x) / (1 + exp(x)) one step, as PyTensor would, since it overflows in a heavy tail."""
        quotients = np.flatnonzero(self.codes == Op.DIVIDE)
        top, bottom = self.operands[quotients, :2].T
        shaped = (self.codes[top] == Op.EXP) & (self.codes[bottom] == Op.ADD)
        quotients, top, addends = quotients[shaped], top[shaped], self.operands[bottom[shaped], :2]
        ones = np.flatnonzero(self.codes == Op.CONSTANT)
        ones = ones[self.constants[self.operands[ones, 0]] == 1]
        found = (addends == top[:, None]).any(axis=1) & np.isin(addends, ones).any(axis=1)
        return self.rewrite(quotients[found], Op.SIGMOID, self.operands[top[found], 0])

    def without_parameter_checks(self) -> "Tape":
        """Leaves out PyMC's checks that parameters are valid, which can be most of the work."""
        otherwise, checks = self.operands[:, 2], np.flatnonzero(self.codes == int(Op.SELECT))
        checks = checks[self.codes[otherwise[checks]] == Op.CONSTANT]
        checks = checks[np.isnan(self.constants[self.operands[otherwise[checks], 0]])]
        return self.rewrite(checks, Op.COPY, self.operands[checks, 1])


def run_length(code: Any, rows: Any, inner: Any, columns: Any) -> Any:
    """Counts the PACK steps of a whole-array step, or of each of several."""
    triangle = (code <= int(Op.SOLVE)) * rows * (rows + 1) // 2
    left = (code == int(Op.PRODUCT)) * rows * inner
    right = (code >= int(Op.SOLVE)) * inner * columns
    return triangle + left + right + (code >= int(Op.PRODUCT)) * rows * columns


def operand_rows(operands: Sequence[np.ndarray]) -> np.ndarray:
    rows = np.empty((*np.broadcast(*operands).shape, 3), np.int32)
    for column in range(3):
        rows[..., column] = operands[column if column < len(operands) else 0]
    return rows.reshape(-1, 3)
