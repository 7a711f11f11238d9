"""Turns a PyMC model into plain data."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import support_point
from pytensor.graph.replace import clone_replace
from pytensor.graph.rewriting.utils import rewrite_graph
from pytensor.graph.traversal import ancestors
from pytensor.tensor.math import Sum

from grader.model.tape import MAX_INPUTS, Op
from grader.model.traced import NO_STEPS, Distribution, FreeVariable, ObservedVariable, TracedModel, Variable
from grader.tracing.elementwise import Unsupported
from grader.tracing.graphs import StrayRandomness, Tracer
from grader.tracing.recorder import Recorder, Steps, TooLarge, Value

_LOCATION_AND_SCALE = {"Normal", "StudentT", "Cauchy"}  # the scale is the last argument of each


class Unusable(Exception):
    """The model is wrong in a way that leaves no density to compare."""


class Broadcast(Exception):
    """An observed column meets its mean as a matrix."""


def trace(model: pm.Model) -> TracedModel:
    with np.errstate(all="ignore"):
        return _ModelTracer(model).trace()


class _ModelTracer:
    def __init__(self, model: pm.Model) -> None:
        self.model, self.tape = model, Recorder()
        self.tracer = Tracer(self.tape, {})
        self.known = self.tracer.known
        self.named = {*model.free_RVs, *model.deterministics}
        self.uses_dims_module = any(not isinstance(v.type, pt.TensorType) for v in model.named_vars.values())

    def trace(self) -> TracedModel:
        model = self.model
        for rv in model.observed_RVs:
            self.known[rv] = self._value(model.rvs_to_values[rv])
        # A discrete variable that nothing depends on, such as a simulated count, is no part of the density.
        free = [rv for rv in model.free_RVs if rv.dtype.startswith("float") or self._is_used(rv)]
        priors = [self._prior(rv) for rv in free]
        observed_variables = [
            *map(self._observed, model.observed_RVs),
            *(f for each in model.potentials for f in self._potential(each)),
        ]
        variables = list(map(self._variable, free))
        for deterministic in model.deterministics:
            # The density is traced already, so it does not need one that fails here.
            with suppress(Unsupported, StrayRandomness, TooLarge):
                if (variable := self._variable(deterministic)).steps.size <= MAX_INPUTS:
                    variables.append(variable)
        tape = self.tape.finish()
        return TracedModel.model_construct(
            tape=tape, variables=variables, free_variables=priors, observed_variables=observed_variables
        )

    def _is_used(self, rv: Any) -> bool:
        model = self.model
        continuous = [other for other in model.free_RVs if other.dtype.startswith("float")]
        return rv in ancestors(continuous + model.observed_RVs + model.potentials)

    def _value(self, expression: Any) -> Any:
        if self.uses_dims_module and expression not in self.known:
            [expression] = self.model.replace_rvs_by_values([expression])
            expression = rewrite_graph(clone_replace(expression), include=("lower_xtensor",), clone=False)
        return self.tracer(expression)

    def _flat(self, value: Value) -> np.ndarray:
        return self.tape.index(value).ravel()

    def _prior(self, rv: Any) -> FreeVariable:
        if not rv.dtype.startswith("float"):
            raise Unusable(f"{rv.name} is a discrete parameter, and every parameter here is continuous.")
        transform, free, distribution = (
            self.model.rvs_to_transforms[rv],
            self.model.rvs_to_values[rv],
            self._law(rv),
        )
        centre, scales = self._centre(rv, transform), NO_STEPS
        if transform is None and distribution.family in _LOCATION_AND_SCALE and distribution.arguments:
            scale = self._value(self._arguments(rv)[-1])
            if isinstance(scale, Steps):
                scales = np.broadcast_to(scale.index, centre.shape).ravel()
        centres = self._flat(centre)  # before the copies, which a rewrite computes from it
        self.known[free] = copies = self.tape.apply(
            Op.COPY, self.tape.apply(Op.COPY, self.tape.inputs(centre.shape))
        )
        self.known[rv] = (
            copies if transform is None else self._value(transform.backward(free, *rv.owner.inputs))
        )
        return FreeVariable(
            name=rv.name,
            distribution=distribution,
            transformed=transform is not None,
            copies=self._flat(copies),
            centres=centres,
            scales=scales,
            terms=self._terms(rv, transform),
        )

    def _centre(self, rv: Any, transform: Any) -> Value:
        try:
            point = support_point(rv)
            centre = self._value(point if transform is None else transform.forward(point, *rv.owner.inputs))
        except (StrayRandomness, NotImplementedError, Unsupported):
            return np.zeros(self._shapes[self.model.rvs_to_values[rv].name])
        if not isinstance(centre, Steps):
            return np.where(np.isfinite(centre), centre, 0)
        if transform is None:
            return centre
        return self.tape.select(self.tape.apply(Op.LESS, self.tape.apply(Op.ABS, centre), np.inf), centre, 0)

    @cached_property
    def _shapes(self) -> dict[str, tuple[int, ...]]:
        return self.model.eval_rv_shapes()

    def _terms(self, rv: Any, transform: Any = None) -> np.ndarray:
        # Asking each variable for its density is three times as quick as asking the model. But a
        # derived density works on copies of its parents, which only the model can tell from strays.
        with suppress(StrayRandomness, NotImplementedError):
            if not self.uses_dims_module:
                return self._own_terms(rv, transform)
        return self._flat(self._value(self.model.logp([rv], sum=False)[0]))

    def _own_terms(self, rv: Any, transform: Any) -> np.ndarray:
        given = rv.type()
        self.known[given] = self.known[rv]
        terms = self._flat(self._value(pm.logp(rv, given, warn_rvs=False)))
        if transform is None:
            return terms
        jacobian = self._flat(
            self._value(transform.log_jac_det(self.model.rvs_to_values[rv], *rv.owner.inputs))
        )
        if jacobian.size == terms.size:
            return self.tape.apply(Op.ADD, Steps(terms), Steps(jacobian)).index
        return np.concatenate([terms, jacobian])

    def _observed(self, rv: Any) -> ObservedVariable:
        observed, distribution = self.known[rv], self._law(rv)
        if isinstance(observed, Steps):
            raise Unusable(f"The observed values of {rv.name} depend on a parameter.")
        arguments = [self._value(argument) for argument in self._arguments(rv)]
        if arguments and observed.size > 1 and not any(rv.owner.op.ndims_params):
            shape = np.broadcast_shapes(observed.shape, *(argument.shape for argument in arguments))
            if len(shape) > 1 and np.prod(shape) == observed.size**2:
                raise Broadcast(
                    f"{rv.name} has {observed.size:,} observations, but {shape[0]:,} × {shape[-1]:,} terms"
                )
        factor = ObservedVariable(
            name=rv.name,
            distribution=distribution,
            terms=self._terms(rv),
            observed=np.asarray(observed, float).ravel(),
        )
        if (
            arguments
            and distribution.family in ("Binomial", "Bernoulli")
            and factor.terms.size == observed.size
        ):
            trials = arguments[0] if distribution.family == "Binomial" else np.ones(())
            if not isinstance(trials, Steps):
                factor.trials = np.broadcast_to(trials, observed.shape).astype(float).ravel()
                factor.chances = np.broadcast_to(self.tape.index(arguments[-1]), observed.shape).ravel()
        return factor

    def _potential(self, potential: Any) -> Iterator[ObservedVariable]:
        """Taken apart where it adds up whole terms, so that a prior in it is seen as one."""
        waiting, count = [potential], 0
        while waiting:
            terms = waiting.pop()
            op = terms.owner and terms.owner.op
            if isinstance(op, Sum) or (op == pt.add and terms.ndim == 0):
                waiting += terms.owner.inputs[::-1]
            else:
                count += 1
                yield ObservedVariable(
                    name=f"{potential.name}#{count}", distribution=None, terms=self._flat(self._value(terms))
                )

    def _variable(self, variable: Any) -> Variable:
        steps = np.asarray(self.tape.index(self._value(variable)))
        coords = {
            dim: [
                label if isinstance(label, int | float) else str(label)
                for label in np.asarray(labels).tolist()
            ]
            for dim in self.model.named_vars_to_dims.get(variable.name, ())
            if (labels := self.model.coords.get(dim)) is not None
        }
        return Variable(name=variable.name, steps=steps, coords=coords if len(coords) == steps.ndim else {})

    def _law(self, rv: Any) -> Distribution:
        op = getattr(rv.owner.op, "core_op", rv.owner.op)
        if type(op).__name__.startswith("Custom"):
            return Distribution(family="CustomDist")
        family = getattr(op, "_print_name", [type(op).__name__])[0]
        return Distribution(
            family=family[:200], arguments=[self._argument(argument) for argument in self._arguments(rv)][:10]
        )

    def _argument(self, argument: Any) -> float | str:
        value = self._value(argument)
        if isinstance(value, Steps):
            sources = [v for v in ancestors([argument], blockers=self.named) if v in self.named]
            names = ", ".join(sorted(source.name for source in sources)[:3])
            direct = (
                len(sources) == 1 and np.isin(value.index, self.tape.index(self._value(sources[0]))).all()
            )
            return names if direct else f"a function of {names}"
        numbers = np.unique(value)
        return float(numbers[0]) if numbers.size == 1 else "…"

    def _arguments(self, rv: Any) -> list[Any]:
        """Of a plain distribution. One that is made of others, such as a mixture, gives none."""
        op = rv.owner.op
        if type(op).__name__.startswith("Custom") or not getattr(op, "ndims_params", None):
            return []
        arguments = list(op.dist_params(rv.owner))
        try:
            for argument in arguments:
                self._value(argument)
        except StrayRandomness:
            return []
        return arguments
