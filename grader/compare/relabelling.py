"""Finds the order of unnamed slopes and of arbitrary labels from how the likelihood responds to them."""

from collections.abc import Collection, Iterator
from itertools import islice, permutations

import numpy as np

from grader.compare.candidate import Alignment, Candidate
from grader.compare.probes import Probes, differ
from grader.course.key import ProbeValues
from grader.model.density import Density
from grader.model.parameters import Parameter

_MAX_COMPONENTS = 4


def responses(density: Density, points: np.ndarray) -> np.ndarray:
    """How the likelihood changes from the first point, with each pair of moves in a row."""
    likelihood = density.likelihood(points, integrate=True, checked=False)
    with np.errstate(invalid="ignore"):
        return (likelihood[1:] - likelihood[0]).reshape(-1, 2)


def by_element(density: Density, probes: Probes, parameter: Parameter) -> np.ndarray:
    """For each element of a vector, a row of numbers that says which data it meets."""
    slopes = density.slopes(probes.flat(parameter))[:, probes.spans[parameter.name]]
    # Where the elements have a fixed sum, only the gaps between their slopes have a meaning.
    return (slopes - slopes.mean(axis=1, keepdims=True) if parameter.determined else slopes).T


def matching(unequal: np.ndarray) -> np.ndarray:
    """For each row, a column that equals it. Otherwise, and in a tie, each keeps its place."""
    if not unequal.diagonal().any():
        return np.arange(len(unequal))
    equal = np.logical_not(unequal)
    if (equal.sum(axis=0) == 1).all() and (equal.sum(axis=1) == 1).all():
        return equal.argmax(axis=1)  # which spares a slow import
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(unequal - 1e-6 * np.eye(len(unequal)))[1]


def _order(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return matching(np.asarray(differ(found[None], expected[:, None]).any(axis=-1)))


def with_slopes_in_order(
    tied: np.ndarray, alignment: Alignment, slopes: list[Parameter], probes: Probes, expected: ProbeValues
) -> Alignment:
    """`tied` holds the model's responses under `alignment`."""
    rows = [probes.parameters.index(each) for each in slopes]
    order = _order(tied[rows], expected.tied[rows])
    return alignment | {
        each.name: alignment[slopes[other].name] for each, other in zip(slopes, order, strict=True)
    }


def with_clusters_in_order(
    candidate: Candidate, alignment: Alignment, probes: Probes, expected: ProbeValues
) -> Alignment:
    """Puts clusters in the reference's order, up to the first vector that fits in no order."""
    for each in probes.indexed:
        found = by_element(candidate.density(probes.parameters, alignment), probes, each)
        wanted = expected.by_element[each.name]
        order = _order(found, wanted) if each.clusters else np.arange(each.size)
        if differ(found[order], wanted).any():
            break
        alignment = alignment | {each.name: alignment[each.name].reordered(order)}
    return alignment


def relabellings(
    parameters: list[Parameter], alignment: Alignment, fixed: set[str], alone: Collection[str] = ()
) -> Iterator[Alignment]:
    """The alignment with a short dimension in each other order, in every parameter that has it.

    A mixture's components are such a dimension, and so are the columns of varying intercepts and slopes.
    `fixed` are the parameters whose order the statement gives. A dimension that only one parameter has
    is left to the likelihood to put in order, unless that parameter is among `alone`.
    """
    whole = [
        each
        for each in parameters
        if each.name in alignment and len(alignment[each.name].elements) == each.size
    ]
    for length in range(2, _MAX_COMPONENTS + 1):
        sharing = [each for each in whole if length in each.shape]
        wanted = len(sharing) > 1 or any(each.name in alone for each in sharing)
        if not wanted or any(each.name in fixed or each.support == "ordered" for each in sharing):
            continue
        for order in islice(permutations(range(length)), 1, None):
            yield alignment | {
                each.name: alignment[each.name].reordered(_along(each, order)) for each in sharing
            }


def _along(parameter: Parameter, order: tuple[int, ...]) -> np.ndarray:
    elements = np.arange(parameter.size).reshape(parameter.shape)
    for axis in np.flatnonzero(np.array(parameter.shape) == len(order)):
        elements = elements.take(order, axis)
    return elements.ravel()
