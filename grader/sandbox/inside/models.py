"""Turns a PyMC model into plain data."""

from typing import Any

import numpy as np
import pymc as pm
from pymc.distributions.distribution import support_point
from pytensor.graph.traversal import ancestors
from pytensor.tensor.math import Sum

from grader.maths.tape import Op
from grader.maths.traced import NO_STEPS, Factor, Law, Prior, TracedModel, Variable
from grader.sandbox.inside.elementwise import Unsupported
from grader.sandbox.inside.graphs import StrayRandomness, Tracer
from grader.sandbox.inside.recorder import Recorder, Steps, Value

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
        self.value = Tracer(self.tape, {})
        self.named = {*model.free_RVs, *model.deterministics}

    def trace(self) -> TracedModel:
        model = self.model
        for rv in model.observed_RVs:
            self.value.known[rv] = self.value(model.rvs_to_values[rv])
        priors = [self._prior(rv) for rv in model.free_RVs]
        factors = [*map(self._observed, model.observed_RVs), *map(self._potential, model.potentials)]
        variables = list(map(self._variable, model.free_RVs))
        for deterministic in model.deterministics:
            try:
                variables.append(self._variable(deterministic))
            except (Unsupported, StrayRandomness):
                continue  # the density is traced already, so it does not need this one
        return TracedModel.model_construct(
            tape=self.tape.finish(), variables=variables, priors=priors, factors=factors
        )

    def _flat(self, value: Value) -> np.ndarray:
        return self.tape.index(value).ravel()

    def _prior(self, rv: Any) -> Prior:
        if not rv.dtype.startswith("float"):
            raise Unusable(
                f"{rv.name} is a discrete variable with no observed values. "
                "If it is the outcome, it needs `observed=`."
            )
        tape, transform, law = self.tape, self.model.rvs_to_transforms[rv], self._law(rv)
        free, parents = self.model.rvs_to_values[rv], rv.owner.inputs
        if transform is None:
            centre = self.value(support_point(rv))
        else:
            centre = self.value(transform.forward(support_point(rv), *parents))
            if isinstance(centre, Steps):
                centre = tape.select(tape.apply(Op.LESS, tape.apply(Op.ABS, centre), np.inf), centre, 0)
            else:
                centre = np.where(np.isfinite(centre), centre, 0)
        centres, scales = self._flat(centre), NO_STEPS
        if transform is None and law.family in _LOCATION_AND_SCALE:
            scale = self.value(rv.owner.op.dist_params(rv.owner)[-1])
            if isinstance(scale, Steps):
                scales = np.broadcast_to(scale.index, centre.shape).ravel()

        self.value.known[free] = copies = tape.apply(Op.COPY, tape.inputs(centre.shape))
        self.value.known[rv] = copies if transform is None else self.value(transform.backward(free, *parents))
        terms = self._terms(rv, transform)
        return Prior(
            name=rv.name, law=law, transformed=transform is not None,
            copies=self._flat(copies), centres=centres, scales=scales, terms=terms,
        )  # fmt: skip

    def _terms(self, rv: Any, transform: Any = None) -> np.ndarray:
        given = rv.type()
        self.value.known[given] = self.value.known[rv]
        try:
            terms = self._flat(self.value(pm.logp(rv, given, warn_rvs=False)))
        except (StrayRandomness, NotImplementedError):
            # A derived density works on a copy of its parents. The model's own, slower way finds them.
            return self._flat(self.value(self.model.logp([rv], sum=False)[0]))
        if transform is None:
            return terms
        jacobian = self._flat(
            self.value(transform.log_jac_det(self.model.rvs_to_values[rv], *rv.owner.inputs))
        )
        if jacobian.size == terms.size:
            return self.tape.apply(Op.ADD, Steps(terms), Steps(jacobian)).index
        return np.concatenate([terms, jacobian])

    def _observed(self, rv: Any) -> Factor:
        observed, law = self.value.known[rv], self._law(rv)
        if isinstance(observed, Steps):
            raise Unusable(f"The observed values of {rv.name} depend on a parameter.")
        factor = Factor(name=rv.name, law=law, terms=NO_STEPS, observed=np.asarray(observed, float).ravel())
        arguments = [self.value(argument) for argument in _arguments(rv)]
        if law.family != "Categorical" and getattr(rv.owner.op, "ndim_supp", 0) == 0 and observed.size > 1:
            shape = np.broadcast_shapes(observed.shape, *(argument.shape for argument in arguments))
            if len(shape) > 1 and np.prod(shape) == observed.size**2:
                raise Broadcast(
                    f"{rv.name} has {observed.size:,} observations, but {shape[0]:,} × {shape[-1]:,} terms"
                )
        factor.terms = self._terms(rv)
        if law.family in ("Binomial", "Bernoulli") and factor.terms.size == observed.size:
            trials = arguments[0] if law.family == "Binomial" else np.ones(())
            if not isinstance(trials, Steps):
                factor.trials = np.broadcast_to(trials, observed.shape).astype(float).ravel()
                factor.chances = np.broadcast_to(self.tape.index(arguments[-1]), observed.shape).ravel()
        return factor

    def _potential(self, potential: Any) -> Factor:
        terms = potential
        # Its terms before they were summed, for WAIC.
        while terms.owner and (isinstance(terms.owner.op, Sum) or "Identity" in str(terms.owner.op)):
            if terms.owner.inputs[0] in self.named:
                break
            terms = terms.owner.inputs[0]
        try:
            value = self.value(terms)
        except StrayRandomness:
            value = self.value(self.model.logp([potential], sum=False)[0])
        return Factor(name=potential.name, law=None, terms=self._flat(value))

    def _variable(self, variable: Any) -> Variable:
        steps = self.tape.index(self.value(variable))
        dims = self.model.named_vars_to_dims.get(variable.name, ())
        coords = {
            dim: [
                label if isinstance(label, int | float) else str(label)
                for label in np.asarray(labels).tolist()
            ]
            for dim in dims
            if (labels := self.model.coords.get(dim)) is not None
        }
        return Variable(
            name=variable.name, steps=np.asarray(steps), coords=coords if len(coords) == steps.ndim else {}
        )

    def _law(self, rv: Any) -> Law:
        op = rv.owner.op
        family = getattr(op, "_print_name", [type(op).__name__])[0]
        if type(op).__name__.startswith("Custom"):
            return Law(family="CustomDist")
        return Law(
            family=family[:200], arguments=[self._argument(argument) for argument in _arguments(rv)][:10]
        )

    def _argument(self, argument: Any) -> float | str:
        try:
            value = self.value(argument)
        except StrayRandomness:
            return "…"
        if isinstance(value, Steps):
            names = [v.name for v in ancestors([argument], blockers=self.named) if v in self.named]
            return " and ".join(sorted(names)[:3])
        numbers = np.unique(value)
        return float(numbers[0]) if numbers.size == 1 else "…"


def _arguments(rv: Any) -> list[Any]:
    op = rv.owner.op
    simple = hasattr(op, "dist_params") and (
        getattr(op, "signature", None) or not hasattr(op, "extended_signature")
    )
    return list(op.dist_params(rv.owner)) if simple and not type(op).__name__.startswith("Custom") else []
