"""PyMC's own graphs of the commonest log densities, each built once and then traced for every variable.

Building a density's graph takes PyMC longer than it takes to trace it, and for these families the graph
depends on nothing but the shapes of the arguments.
"""

from functools import cache
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from grader.tracing.graphs import Tracer
from grader.tracing.recorder import Steps, Value

_FAMILIES = (pm.Normal, pm.HalfNormal, pm.Exponential, pm.Binomial, pm.Bernoulli, pm.Poisson, pm.Uniform)
_OPS = {type(family.rv_op): family.rv_op for family in _FAMILIES}


def has_shared_graph(rv: Any) -> bool:
    return type(rv.owner.op) in _OPS


def shared_log_density(tracer: Tracer, rv: Any) -> Value:
    """Records the log density of a variable, whose value the tracer knows already."""
    operands = [rv, *rv.owner.op.dist_params(rv.owner)]
    kind: type = type(rv.owner.op)
    inputs, density = _graph(kind, tuple(each.type.broadcastable for each in operands))
    values = [each if isinstance(each, Steps) else np.asarray(each, float) for each in map(tracer, operands)]
    return Tracer(tracer.tape, dict(zip(inputs, values, strict=True)))(density)  # type: ignore[no-any-return]


@cache
def _graph(kind: type, patterns: tuple[tuple[bool, ...], ...]) -> tuple[list[Any], Any]:
    """`patterns` say which axes have length 1, for the value and then for each argument."""
    shapes = [[1 if single else None for single in pattern] for pattern in patterns]
    value, *arguments = inputs = [pt.tensor(dtype="float64", shape=shape) for shape in shapes]
    return inputs, pm.logprob.abstract._logprob(_OPS[kind], (value,), None, None, *arguments)
