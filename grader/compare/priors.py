"""Says how a prior differs from the statement's."""

import math

import numpy as np

from grader.compare.differences import Difference
from grader.compare.matching import Match, Matcher
from grader.model.function import Function
from grader.model.probes import Parameter
from grader.model.traced import Distribution, FreeVariable

_SCALE_LAST = {"Normal", "HalfNormal", "StudentT", "Cauchy", "HalfCauchy", "LogNormal"}


def as_written(distribution: Distribution) -> Distribution:
    """PyTensor keeps a scale where the maths has a rate, and a location of 0 for half distributions."""
    arguments = list(distribution.arguments)
    if (
        distribution.family in ("Exponential", "Gamma")
        and arguments
        and isinstance(arguments[-1], float)
        and arguments[-1]
    ):
        arguments[-1] = 1 / arguments[-1]
    if distribution.family in ("HalfNormal", "HalfCauchy") and len(arguments) == 2:
        del arguments[0]
    return Distribution(family=distribution.family, arguments=arguments)


def driver(matcher: Matcher, match: Match, name: str) -> FreeVariable:
    """The free variable that a parameter is made from."""
    assert match.density
    model = matcher.candidate.model
    return model.free_variables[model.owners[match.density.inverse.drivers[matcher.probes.spans[name]][0]]]


def prior_fault(matcher: Matcher, match: Match, name: str) -> Difference:
    if not name:
        return Difference(
            "prior", "The joint prior differs from the statement's.", "Look at any Potential or bound."
        )
    assert match.comparison and match.density
    parameter = next(parameter for parameter in matcher.probes.parameters if parameter.name == name)
    own, source = driver(matcher, match, name), match.alignment[name]
    distribution = as_written(own.distribution)
    message = f"The prior of {name} differs from the statement, {parameter.distribution}."
    if own.name != source.variable or source.link != "identity":
        message += f" Yours is built from {own.name} ~ {distribution}."
    elif str(distribution) != str(parameter.distribution):
        message += (
            f" Yours is {distribution}." if own.name == name else f" Yours, {own.name}, is {distribution}."
        )
    hint = _known_slip(parameter, distribution) or _slip_in_scale(matcher, match, parameter, own)
    lineage = matcher.candidate.lineage(source) | match.density.inverse.pattern[
        matcher.probes.spans[name]
    ].any(axis=0)
    if unused := [
        p for p in parameter.parents if not (lineage & matcher.candidate.inputs(match.alignment[p])).any()
    ]:
        hint = f"The hyperprior is forgotten: the prior of {name} must use {' and '.join(unused)}."
    elif name in match.comparison.wider:
        hint = f"Yours lets {name} be negative."
        if parameter.support == "ordered":
            hint = (
                f"Yours lets the {name} come in any order. Constrain them to increase, "
                "with the ordered transform."
            )
    elif name in match.comparison.narrower:
        hint = f"Yours rules out values of {name} that the statement allows. Look for a bound or a transform."
    elif not hint and parameter.parents and own.name != source.variable:
        hint = (
            "In the non-centred form, a standard variable is multiplied by "
            "the scale once, and then the mean is added."
        )
    return Difference(
        f"prior:{name}", message, hint, label=f"The prior of {name} is {distribution}", variable=own.name
    )


def _known_slip(parameter: Parameter, distribution: Distribution) -> str:
    if (
        distribution.family != parameter.distribution.family
        or not distribution.arguments
        or len(distribution.arguments) != len(parameter.distribution.arguments)
    ):
        return ""
    found, wanted = distribution.arguments[-1], parameter.distribution.arguments[-1]
    if not isinstance(found, float) or not isinstance(wanted, float) or np.isclose(found, wanted):
        return ""
    if distribution.family in ("Exponential", "Gamma") and math.isclose(found * wanted, 1, rel_tol=1e-3):
        return "That is a scale where the statement gives a rate. One is the inverse of the other."
    return _wrong_power(found, wanted) if distribution.family in _SCALE_LAST else ""


def _slip_in_scale(matcher: Matcher, match: Match, parameter: Parameter, own: FreeVariable) -> str:
    """For centred effects, whose scale should be a parameter as it stands."""
    assert match.density
    if not (parameter.scale and own.scales.size):
        return ""
    steps = np.append(own.scales[0], match.density.named[matcher.probes.spans[parameter.scale]])
    found, wanted = Function(match.density.tape, steps)(matcher.candidate.joint.points[:1])[0]
    return _wrong_power(found, wanted) if wanted > 0 else ""


def _wrong_power(found: float, wanted: float) -> str:
    if any(math.isclose(found, wanted**power, rel_tol=1e-3) for power in (2, 0.5)):
        return (
            "That mixes up a variance and a standard deviation. The statement and PyMC both take the latter."
        )
    if any(math.isclose(found, wanted**power, rel_tol=1e-3) for power in (-0.5, -1, -2)):
        return "That mixes up a precision and a standard deviation. The statement gives the latter."
    return ""
