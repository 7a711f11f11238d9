"""Describes a reference model's named parameters: their supports, parents and priors."""

from collections.abc import Sequence

import numpy as np

from grader.compare.alignment import Alignment, Candidate
from grader.compare.differences import listing
from grader.compare.priors import as_written
from grader.model.density import Density
from grader.model.function import Function
from grader.model.inverse import TooFewInputs
from grader.model.probes import Parameter, Support, spans
from grader.model.traced import Distribution


class BadParameters(Exception):
    pass


def own_alignment(candidate: Candidate, names: Sequence[str]) -> Alignment:
    if absent := [name for name in names if name not in candidate.steps]:
        raise BadParameters(f"has no variable {absent[0]!r}. It has {listing(list(candidate.steps))}.")
    return {name: candidate.whole(name) for name in names}


def describe(candidate: Candidate, names: Sequence[str], ordered_levels: Sequence[str]) -> list[Parameter]:
    alignment, model = own_alignment(candidate, names), candidate.model
    coords = {variable.name: variable.coords for variable in model.variables}
    parameters = [
        Parameter(name=name, shape=candidate.steps[name].shape, coords=coords.get(name, {})) for name in names
    ]
    try:
        density = candidate.density(parameters, alignment)
    except TooFewInputs:
        raise BadParameters(
            f"ties some of {listing(list(names))} to the others. List each quantity once."
        ) from None
    if density.auxiliary.size:
        auxiliary = listing(
            [model.free_variables[owner].name for owner in np.unique(model.owners[density.auxiliary])]
        )
        raise BadParameters(f"has free variables that its listed parameters do not fix: {auxiliary}.")

    where = spans(parameters)
    drivers = {name: density.inverse.drivers[span] for name, span in where.items()}
    for parameter in parameters:
        parameter.support = _support(density, where[parameter.name])
        parameter.clusters = (
            parameter.size > 1 and parameter.support == "real" and parameter.name not in ordered_levels
        )
    lineages = {name: candidate.lineage(source) for name, source in alignment.items()}
    for parameter in parameters:
        parents = [
            b for b in parameters if b is not parameter and lineages[parameter.name][drivers[b.name]].any()
        ]
        parents = [b for b in parents if not lineages[b.name][drivers[parameter.name]].any()]
        parameter.parents = [parent.name for parent in parents]
        for role, support in (("centre", "real"), ("scale", "positive")):
            fitting = [parent.name for parent in parents if parent.size == 1 and parent.support == support]
            if parameter.size > 1 and len(fitting) == 1:
                setattr(parameter, role, fitting[0])
        own = model.free_variables[model.owners[drivers[parameter.name][0]]]
        parameter.distribution = as_written(own.distribution)
        if (
            len(parameter.distribution.arguments) > 1
            and parameter.parents
            and (own.name != parameter.name or not parameter.scale)
        ):
            # Non-centred, or with a computed scale: the statement's terms say it better.
            whole = parameter.scale and len(parameter.parents) == 1 + bool(parameter.centre)
            arguments = [
                *parameter.distribution.arguments[:-2],
                parameter.centre or 0.0,
                parameter.scale or "",
            ]
            parameter.distribution = Distribution(
                family=parameter.distribution.family, arguments=arguments if whole else []
            )
    return parameters


def _support(density: Density, span: slice) -> Support:
    base = Function(density.tape, density.named)(density.joint.points[:1])[0]
    values = base[span]
    points = np.tile(base, (4, 1))
    points[:, span] = [values + 60, values - 60, values[::-1], -np.abs(values)]
    found = density.prior_only(points)
    high, low, reversed_, negative = np.isneginf(found.prior) | found.failed
    if not high and not low:
        return "ordered" if reversed_ else "real"
    return "positive" if negative and not high else "bounded"
