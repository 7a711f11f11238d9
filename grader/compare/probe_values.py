"""A model's responses at the probes, and the rearrangements that they reveal."""

import numpy as np

from grader.compare.alignment import Alignment, Candidate, reordered
from grader.course.key import Observations, ProbeValues
from grader.model.density import Density
from grader.model.joint import Joint
from grader.model.probes import Parameter, Probes, differ


def responses(density: Density, points: np.ndarray) -> np.ndarray:
    """How the likelihood changes from the first point, with each pair of moves in a row."""
    likelihood = density(points, checked=False).likelihood
    with np.errstate(invalid="ignore"):
        return (likelihood[1:] - likelihood[0]).reshape(-1, 2)


def by_element(density: Density, probes: Probes, parameter: Parameter) -> np.ndarray:
    """For each element of a vector, a row that says which data it meets."""
    return density.slopes(probes.flat(parameter))[:, probes.spans[parameter.name]].T


def probe_values(density: Density, probes: Probes) -> ProbeValues:
    near = density(probes.near[0])
    elements = {parameter.name: by_element(density, probes, parameter) for parameter in probes.indexed}
    return ProbeValues(
        prior=near.prior,
        likelihood=near.likelihood,
        tied=responses(density, probes.tied),
        extreme=responses(density, probes.extreme),
        by_element=elements,
    )


def observations(joint: Joint) -> Observations | None:
    observed_variables = joint.data_variables
    if not observed_variables or any(
        factor.distribution is None or not factor.observed.size for factor in observed_variables
    ):
        return None
    families = {factor.distribution.family for factor in observed_variables if factor.distribution}
    observed = np.concatenate([factor.observed for factor in observed_variables]).astype(float)
    return Observations(
        families=sorted({"Binomial" if family == "Bernoulli" else family for family in families}),
        count=sum(float(f.trials.sum()) if f.trials.size else f.observed.size for f in observed_variables),
        total=observed.sum(),
        least=observed.min(),
    )


def _matching(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each expected row, a found row that equals it. Otherwise, and in a tie, rows keep their place."""
    if not differ(found, expected).any():
        return np.arange(len(found))
    from scipy.optimize import linear_sum_assignment

    unequal = differ(found[None], expected[:, None]).any(axis=-1)
    return linear_sum_assignment(unequal - 1e-6 * np.eye(len(found)))[1]


def rearrange_slopes(
    tied: np.ndarray, alignment: Alignment, slopes: list[Parameter], probes: Probes, expected: ProbeValues
) -> Alignment:
    """`tied` holds the model's responses under `reading`."""
    rows = [probes.parameters.index(parameter) for parameter in slopes]
    order = _matching(tied[rows], expected.tied[rows])
    return alignment | {
        parameter.name: alignment[slopes[other].name] for parameter, other in zip(slopes, order, strict=True)
    }


def rearrange_elements(
    candidate: Candidate,
    alignment: Alignment,
    probes: Probes,
    expected: ProbeValues,
    any_vector: bool = False,
) -> tuple[Alignment, Parameter | None]:
    """Puts clusters in the reference's order, whatever the student's was.

    Also gives the first vector whose elements go with other rows of the data in any order.
    """
    for parameter in probes.indexed:
        found = by_element(candidate.density(probes.parameters, alignment), probes, parameter)
        wanted = expected.by_element[parameter.name]
        order = _matching(found, wanted) if parameter.clusters or any_vector else np.arange(parameter.size)
        if differ(found[order], wanted).any():
            return alignment, parameter
        alignment = alignment | {parameter.name: reordered(alignment[parameter.name], order)}
    return alignment, None
