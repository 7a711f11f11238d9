"""PyMC's own formulas for the commonest families, each built once and then traced for every variable.

Building a formula's graph takes PyMC longer than it takes to trace it. These formulas work element by
element and the tracer broadcasts as NumPy does, so a graph that is built for scalars serves every shape.
"""

from functools import cache
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import _support_point
from pymc.logprob.abstract import _logprob
from pytensor.tensor.type_other import NoneConst

from grader.tracing.graphs import Tracer
from grader.tracing.recorder import Operand, Steps, broadcast

_FAMILIES = (
    pm.Normal, pm.HalfNormal, pm.Exponential, pm.Binomial, pm.Bernoulli, pm.Poisson, pm.Uniform,
    pm.Flat, pm.HalfFlat, pm.Gamma, pm.Beta, pm.LogNormal, pm.StudentT, pm.NegativeBinomial,
)  # fmt: skip
_OPS = {type(family.rv_op): family.rv_op for family in _FAMILIES}


def has_shared_graphs(rv: Any) -> bool:
    return type(rv.owner.op) in _OPS


def shared_log_density(tracer: Tracer, rv: Any) -> Operand:
    """Records the log density of a variable, whose value the tracer knows already."""
    return _traced(tracer, _log_density(rv.owner.op.__class__), [rv, *rv.owner.op.dist_params(rv.owner)])


def shared_centre(tracer: Tracer, rv: Any) -> Operand:
    """Records a typical value of a variable, given its parents."""
    op = rv.owner.op
    centre, size = _traced(tracer, _centre(op.__class__), op.dist_params(rv.owner)), op.size_param(rv.owner)
    return centre if size.type == NoneConst.type else broadcast(centre, tuple(tracer(size)))


def build_shared_graphs() -> None:
    for op in _OPS.values():
        _log_density(op.__class__)
        _centre(op.__class__)


def _traced(tracer: Tracer, graph: tuple[list[Any], Any], operands: list[Any]) -> Operand:
    inputs, result = graph
    values = [each if isinstance(each, Steps) else np.asarray(each, float) for each in map(tracer, operands)]
    return Tracer(tracer.tape, dict(zip(inputs, values, strict=True)))(result)  # type: ignore[no-any-return]


@cache
def _log_density(kind: type) -> tuple[list[Any], Any]:
    value, *arguments = inputs = [pt.dscalar() for _ in range(1 + len(_OPS[kind].ndims_params))]
    return inputs, _logprob(_OPS[kind], (value,), None, None, *arguments)


@cache
def _centre(kind: type) -> tuple[list[Any], Any]:
    arguments = [pt.dscalar() for _ in _OPS[kind].ndims_params]
    return arguments, _support_point(_OPS[kind], None, None, NoneConst, *arguments)
