"""Finds the standard deviations and the correlations in a Cholesky factor that has an LKJ prior.

PyMC names them `L_stds` and `L_corr`, unless it is told not to, as older tutorials do. A statement has a
prior for each of them, so they are needed either way.
"""

from dataclasses import dataclass
from functools import reduce
from math import isqrt

import numpy as np

from grader.model.tape import Op, Tape
from grader.model.traced import FreeVariable, TracedModel, Variable

_LKJ_FACTOR = "LKJCholeskyCov"
_MAX_SIDE, _MAX_FACTORS = 12, 8


@dataclass
class CovarianceParts:
    tape: Tape  # the model's, with the steps below
    sds: np.ndarray
    correlations: np.ndarray  # the whole matrix


def covariance_parts(model: TracedModel, free: FreeVariable) -> CovarianceParts | None:
    """Gives None for a variable that is no packed Cholesky factor."""
    if free.distribution.family != _LKJ_FACTOR:
        return None
    packed = next((each.steps for each in model.variables if each.name == free.name), np.zeros(0))
    side = isqrt(2 * packed.size)
    if not 1 < side <= _MAX_SIDE or packed.shape != (side * (side + 1) // 2,):
        return None
    tape, factor = model.tape.with_constants(np.zeros((side, side)))
    factor[np.tril_indices(side)] = packed

    def applied(op: int, *operands: np.ndarray) -> np.ndarray:
        nonlocal tape
        tape, steps = tape.append(op, *np.broadcast_arrays(*operands))
        return steps.reshape(np.broadcast(*operands).shape).astype(np.int32)

    products = [applied(Op.MULTIPLY, column[:, None], column[None, :]) for column in factor.T]
    covariance = reduce(lambda total, more: applied(Op.ADD, total, more), products)
    sds = applied(Op.SQRT, covariance.diagonal())
    correlations = applied(Op.DIVIDE, covariance, applied(Op.MULTIPLY, sds[:, None], sds[None, :]))
    return CovarianceParts(tape, sds, correlations)


def with_covariance_parts(model: TracedModel) -> TracedModel:
    """Gives the model with the two variables that PyMC would have added for each such factor."""
    factors = [each for each in model.free_variables if each.distribution.family == _LKJ_FACTOR]
    for free in factors[:_MAX_FACTORS]:
        names = f"{free.name}_stds", f"{free.name}_corr"
        if not any(each.name in names for each in model.variables) and (
            parts := covariance_parts(model, free)
        ):
            added = [
                Variable(name=name, steps=steps, line=free.line)
                for name, steps in zip(names, (parts.sds, parts.correlations), strict=True)
            ]
            model = model.model_copy(update={"tape": parts.tape, "variables": [*model.variables, *added]})
    return model
