"""Operations on whole vectors and matrices, spelt out on the tape. Each works on the last axes."""

from typing import Any

import numpy as np

from grader.model.tape import Op
from grader.tracing.recorder import Recorder, Steps


def product(tape: Recorder, op: Any, left: Steps, right: Steps) -> Steps:
    if len(right.shape) == 1:
        terms = tape.apply(Op.MULTIPLY, left, right)
        return tape.reduce(Op.ADD, terms, (len(terms.shape) - 1,))
    terms = tape.apply(
        Op.MULTIPLY, left[..., None], right if len(left.shape) == 1 else right[..., None, :, :]
    )
    return tape.reduce(Op.ADD, terms, (len(terms.shape) - 2,))


def _dot(tape: Recorder, left: Steps, right: Steps) -> Steps:
    terms = tape.apply(Op.MULTIPLY, left, right)
    return tape.reduce(Op.ADD, terms, (len(terms.shape) - 1,))


def _transposed(matrix: Steps) -> Steps:
    return Steps(matrix.index.swapaxes(-1, -2))


def cholesky(tape: Recorder, op: Any, matrix: Steps) -> Steps:
    factor = Steps(tape.index(np.zeros(matrix.shape)).copy())
    for j in range(matrix.shape[-1]):
        done = _dot(tape, factor[..., j:, :j], factor[..., j : j + 1, :j])
        column = tape.apply(Op.SUBTRACT, matrix[..., j:, j], done)
        factor.index[..., j:, j] = tape.apply(Op.DIVIDE, column, tape.apply(Op.SQRT, column[..., :1])).index
    return factor if op.lower else _transposed(factor)


def solve_triangular(tape: Recorder, op: Any, matrix: Steps, right: Steps) -> Steps:
    sides = right[..., None, :] if op.b_ndim == 1 else _transposed(right)
    matrix, order = matrix[..., None, :, :], slice(None, None, 1 if op.lower else -1)
    matrix, sides = matrix[..., order, order], sides[..., order]
    solved = Steps(np.zeros(np.broadcast_shapes(sides.shape, matrix.shape[:-1]), np.int32))
    for i in range(sides.shape[-1]):
        rest = tape.apply(Op.SUBTRACT, sides[..., i], _dot(tape, matrix[..., i, :i], solved[..., :i]))
        solved.index[..., i] = (
            rest if op.unit_diagonal else tape.apply(Op.DIVIDE, rest, matrix[..., i, i])
        ).index
    return solved[..., 0, order] if op.b_ndim == 1 else _transposed(solved[..., order])


def inverse(tape: Recorder, op: Any, matrix: Steps) -> Steps:
    """By Gauss-Jordan elimination with no pivoting, which suits a covariance or a precision."""
    size = matrix.shape[-1]
    identity = np.broadcast_to(tape.index(np.eye(size)), matrix.shape)
    rows = Steps(np.concatenate([matrix.index, identity], axis=-1))
    for i in range(size):
        pivot = tape.apply(Op.DIVIDE, rows[..., i : i + 1, :], rows[..., i : i + 1, i : i + 1])
        others = tape.apply(Op.SUBTRACT, rows, tape.apply(Op.MULTIPLY, rows[..., :, i : i + 1], pivot))
        rows = tape.select(np.arange(size)[:, None] == i, pivot, others)
    return rows[..., size:]


def cumulate(tape: Recorder, op: int, value: Steps, axis: int) -> Steps:
    rows = np.moveaxis(value.index, axis, 0).copy()
    for i in range(1, len(rows)):
        rows[i] = tape.apply(op, Steps(np.asarray(rows[i - 1])), Steps(np.asarray(rows[i]))).index
    return Steps(np.moveaxis(rows, 0, axis))


def sort(tape: Recorder, value: Steps, axis: int) -> Steps:
    """By odd-even transposition, whose comparisons do not depend on the values."""
    rows = np.moveaxis(value.index, axis, 0).copy()
    for sweep in range(len(rows)):
        low = np.arange(sweep % 2, len(rows) - 1, 2)
        pair = Steps(rows[low]), Steps(rows[low + 1])
        rows[low], rows[low + 1] = tape.apply(Op.MINIMUM, *pair).index, tape.apply(Op.MAXIMUM, *pair).index
    return Steps(np.moveaxis(rows, 0, axis))


def log_softmax(tape: Recorder, value: Steps, axes: tuple[int, ...]) -> Steps:
    def across(op: int, terms: Steps) -> Steps:
        return Steps(np.expand_dims(tape.reduce(op, terms, axes).index, axes))

    shifted = tape.apply(Op.SUBTRACT, value, across(Op.MAXIMUM, value))
    return tape.apply(Op.SUBTRACT, shifted, tape.apply(Op.LOG, across(Op.ADD, tape.apply(Op.EXP, shifted))))


BY_NAME = {
    "Dot": product,
    "Cholesky": cholesky,
    "SolveTriangular": solve_triangular,
    "MatrixInverse": inverse,
}
