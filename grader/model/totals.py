"""Rewrites a sum of terms so that it takes fewer steps, which pays where it is computed thousands of times.

A log density is mostly linear in a few of its steps. A Normal's term is -0.5 * z**2 - log(sigma) - c, so the
sum over all rows needs only each z**2 with the weight -0.5, and log(sigma) once.
"""

import numpy as np

from grader.model.function import Function
from grader.model.tape import Op, Tape

_MOST_LEVELS = 40  # a longer chain of additions is left on the tape, since each level is a pass in Python


def weighted_total(tape: Tape, terms: np.ndarray) -> tuple[Function, np.ndarray]:
    """Gives a function and weights for its outputs, whose weighted sum is the sum of `terms`."""
    tape, terms = tape.computing(terms)
    numbers = _numbers(tape)
    same = _equal_steps(tape, numbers)
    for column in tape.operands.T:  # in place, since `computing` made this copy
        np.copyto(column, same.take(column, mode="clip"), where=tape.codes > int(Op.CONSTANT))
    weights = _weights(tape, numbers, same[terms])
    steps = np.flatnonzero(weights)
    fixed = np.isfinite(numbers[steps])
    tape, constant = tape.with_constants(np.array([weights[steps[fixed]] @ numbers[steps[fixed]]]))
    return Function(tape, np.append(steps[~fixed], constant)), np.append(weights[steps[~fixed]], 1.0)


def _numbers(tape: Tape) -> np.ndarray:
    """Gives the value of each step that is a constant, and NaN for the others."""
    numbers, steps = np.full(tape.codes.size, np.nan), np.flatnonzero(tape.codes == Op.CONSTANT)
    numbers[steps] = tape.constants[tape.operands[steps, 0]]
    return numbers


def _equal_steps(tape: Tape, numbers: np.ndarray) -> np.ndarray:
    """Finds for each step the earliest that it merely repeats, as a copy, x + 0 and x * 1 do."""
    # Only a copy, a choice or a step with one of these operands can repeat another.
    neutral = (numbers == 0) | (numbers == 1) | np.isinf(numbers)
    possible = neutral.take(tape.operands[:, 0], mode="clip") | neutral.take(tape.operands[:, 1], mode="clip")
    possible |= (tape.codes == int(Op.COPY)) | (tape.codes == int(Op.SELECT))
    steps = np.flatnonzero(possible & (tape.codes > int(Op.CONSTANT)))
    codes, (a, b, c) = tape.codes[steps], tape.operands[steps].T
    x, y = numbers[a], numbers[b]
    adds, multiplies, selects = codes == Op.ADD, codes == Op.MULTIPLY, codes == Op.SELECT
    is_first = (codes == Op.COPY) | ((adds | (codes == Op.SUBTRACT)) & (y == 0))
    is_first |= (multiplies | (codes == Op.DIVIDE)) & (y == 1)
    is_first |= ((codes == Op.MINIMUM) & (y == np.inf)) | ((codes == Op.MAXIMUM) & (y == -np.inf))
    is_second = (adds & (x == 0)) | (multiplies & (x == 1)) | (selects & ((np.abs(x) > 0) | (b == c)))
    same = np.arange(tape.codes.size, dtype=np.int32)
    same[steps] = np.select([is_first, is_second, selects & (x == 0)], [a, b, c], steps)
    while not np.array_equal(further := same[same], same):
        same = further
    return same


def _weights(tape: Tape, numbers: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Gives each step's weight in the sum, once every linear step has passed its own on to its operands."""
    weights = np.bincount(terms, minlength=tape.codes.size).astype(float)
    steps = terms
    for _ in range(_MOST_LEVELS):
        steps = np.unique(steps[tape.codes[steps] > Op.CONSTANT])
        codes, (a, b, _) = tape.codes[steps], tape.operands[steps].T
        factors = np.zeros((2, steps.size))  # by which a linear step multiplies each operand
        factors[:, codes == Op.ADD], factors[:, codes == Op.SUBTRACT] = [[1], [1]], [[1], [-1]]
        factors[0, codes == Op.NEGATE] = -1
        x, y, multiplies = numbers[a], numbers[b], codes == Op.MULTIPLY
        with np.errstate(all="ignore"):
            factors[0] += np.select([multiplies, codes == Op.DIVIDE], [y, 1 / y])
            factors[1] += np.where(multiplies & np.isnan(y), x, 0)
        factors[~np.isfinite(factors)] = 0
        linear = factors != 0
        if not linear.any():
            break
        passed = (factors * weights[steps])[linear]
        weights[steps[linear.any(axis=0)]] = 0
        steps = np.array([a, b])[linear]
        np.add.at(weights, steps, passed)
    return weights
