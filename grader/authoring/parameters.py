"""Describes a reference model's named parameters: their supports and their parents."""

from collections.abc import Collection, Sequence

import numpy as np

from grader.compare.candidate import Alignment, Candidate
from grader.model.density import Density
from grader.model.function import Function
from grader.model.inverse import TooFewInputs
from grader.model.parameters import Parameter, Support, spans
from grader.model.traced import joined
from grader.phrases import listing


class BadParameters(Exception):
    pass


def own_alignment(candidate: Candidate, names: Sequence[str]) -> Alignment:
    if absent := [name for name in names if name not in candidate.named]:
        raise BadParameters(f"has no variable {absent[0]!r}. It has {listing(list(candidate.named))}.")
    return {name: candidate.whole(name) for name in names}


def own_density(candidate: Candidate, parameters: list[Parameter]) -> Density:
    return candidate.density(parameters, own_alignment(candidate, [each.name for each in parameters]))


def describe(
    candidate: Candidate, names: Sequence[str], ordered_levels: Sequence[str], graded: Collection[str]
) -> list[Parameter]:
    """Leaves out what a right model need not have: discrete variables, and outcomes that PyMC imputes."""
    discrete = [each.name for each in candidate.model.summed_out]
    if lost := [name for name in graded if name in discrete]:
        raise BadParameters(
            f"has {lost[0]} summed out, as it is discrete, so no check can read its posterior."
        )
    names = [
        name
        for name in names
        if name not in discrete and (name in graded or not _is_imputed(candidate, name))
    ]
    alignment = own_alignment(candidate, names)
    parameters = [
        Parameter(
            name=name,
            shape=candidate.named[name].steps.shape,
            coords=candidate.named[name].coords,
            determined=_determined(candidate, name),
        )
        for name in names
    ]
    density = _density(candidate, parameters)
    where = spans(parameters)
    drivers = {each.name: density.drivers[where[each.name]][each.free] for each in parameters}
    for each in parameters:
        _find_support(each, density, where[each.name])
        alike = len(set(each.lower)) <= 1 and len(set(each.upper)) <= 1
        exchangeable = each.support in ("real", "positive", "interval", "sum to zero") and alike
        each.clusters = each.size > 1 and exchangeable and each.name not in ordered_levels

    lineages = {name: candidate.lineage(binding) for name, binding in alignment.items()}
    for each in parameters:
        parents = [
            other
            for other in parameters
            if other is not each and lineages[each.name][drivers[other.name]].any()
        ]
        parents = [other for other in parents if not lineages[other.name][drivers[each.name]].any()]
        each.parents = [parent.name for parent in parents]
        for role, supports in (("centre", ("real",)), ("scale", ("positive", "interval"))):
            fitting = [parent.name for parent in parents if parent.size == 1 and parent.support in supports]
            if each.size > 1 and each.support in ("real", "sum to zero") and len(fitting) == 1:
                setattr(each, role, fitting[0])
    return parameters


def _is_imputed(candidate: Candidate, name: str) -> bool:
    """Whether it is PyMC's name for an outcome's blanks, which nothing else depends on."""
    if not name.endswith("_unobserved"):
        return False
    return (
        name not in candidate.named
        or not (candidate.inputs(candidate.whole(name)) & candidate.joint.informed).any()
    )


def _density(candidate: Candidate, parameters: list[Parameter]) -> Density:
    names = [each.name for each in parameters]
    try:
        density = own_density(candidate, parameters)
    except TooFewInputs:
        raise BadParameters(
            f"ties some of {listing(names)} to the others. List each quantity once."
        ) from None
    if density.auxiliary.size:
        model = candidate.model
        left = listing(
            [model.free_variables[owner].name for owner in np.unique(model.owners[density.auxiliary])]
        )
        raise BadParameters(f"has free variables that its listed parameters do not fix: {left}.")
    return density


def _determined(candidate: Candidate, name: str) -> list[int]:
    """The elements whose derivatives are combinations of those before them, as a simplex's last is."""
    binding = candidate.whole(name)
    pattern = candidate.pattern(binding)
    if len(pattern) == 1 or np.unique(pattern.cumsum(axis=1).argmax(axis=1)[pattern.any(axis=1)]).size == len(
        pattern
    ):
        return []  # each element's last input is one of its own
    function, point = Function(candidate.model.tape, candidate.steps(binding)), candidate.joint.points[0]
    basis, determined = np.zeros((0, point.size)), []
    for element, row in enumerate(function.gradients(point, np.eye(len(pattern)))):
        rest = row - basis.T @ (basis @ row)
        if np.linalg.norm(rest) <= 1e-9 * (np.linalg.norm(row) + 1e-3):
            determined.append(element)
        else:
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return determined


def _find_support(parameter: Parameter, density: Density, span: slice) -> None:
    function, start = Function(density.tape, density.named), density.joint.points[0]
    base = function(start[None])[0]
    values = base[span]
    if parameter.determined:
        totals = values.reshape(parameter.shape).sum(axis=-1)
        is_simplex = (values > 0).all() and np.allclose(totals, 1)
        parameter.support = (
            "simplex" if is_simplex else "sum to zero" if np.allclose(values.sum(), 0) else "correlation"
        )
        return
    parameter.support = _rough_support(density, base, span)
    together = np.isin(
        density.drivers[span], density.inverse.drivers[joined(density.inverse.systems).astype(int)]
    )
    if parameter.support == "ordered" or together.any():
        return
    # A transform's bounds are the values that it settles on as its input runs away, from any start.
    points = np.repeat(density.joint.points[:2], 4, axis=0)
    points[:, density.drivers[span]] = np.tile([-50, -100, 50, 100], 2)[:, None]
    ends = function(points)[:, span].reshape(2, 2, 2, -1)
    settled = np.isclose(ends[:, :, 0], ends[:, :, 1], rtol=1e-12, atol=1e-12).all(axis=0)
    if (
        not settled.any()
        or not np.isclose(ends[0, :, 1], ends[1, :, 1], rtol=1e-12, atol=1e-12)[settled].all()
    ):
        return
    limits = np.where(settled, ends[0, :, 1].round(12), np.copysign(np.inf, ends[0, :, 1] - values))
    lower, upper = limits.min(axis=0), limits.max(axis=0)
    if (lower < values).all() and (values < upper).all() and not ((lower == 0) & np.isinf(upper)).all():
        parameter.support, parameter.lower, parameter.upper = "interval", (lower + 0).tolist(), upper.tolist()


def _rough_support(density: Density, base: np.ndarray, span: slice) -> Support:
    values = base[span]
    points = np.tile(base, (4, 1))
    points[:, span] = [values + 60, values - 60, values[::-1], -np.abs(values)]
    found = density.rough_prior(points)
    high, low, reversed_, negative = np.isneginf(found.prior) | found.failed
    if reversed_ and not high and (np.diff(values) > 0).all():
        return "ordered"
    return "real" if not (high or low) else "positive" if negative and not high else "bounded"
