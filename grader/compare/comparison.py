"""Compares a model's density with a reference's, under one reading."""

from dataclasses import dataclass, field

import numpy as np

from grader.compare.probe_values import responses
from grader.course.key import ProbeValues, Reference
from grader.model.density import Density, Values
from grader.model.probes import Probes, differ

# Below this, a density written as log(pdf) underflows, and -inf says nothing about the support.
_UNDERFLOW = -600


@dataclass
class Comparison:
    near: Values
    priors: list[str] = field(default_factory=list)  # "" if no single parameter is to blame
    narrower: set[str] = field(default_factory=set)  # parameters whose support is cut short
    wider: set[str] = field(default_factory=set)
    likelihood_differs: bool = False
    unsure: bool = False  # the solver gave up at a point that matters

    @property
    def same(self) -> bool:
        return not (self.priors or self.likelihood_differs or self.unsure)

    @property
    def faults(self) -> int:
        return len(self.priors) + 2 * self.likelihood_differs + 3 * (self.unsure or bool(self.narrower))


def changes_differ(found: np.ndarray, expected: np.ndarray, base: float, expected_base: float) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return differ(found - base, expected - expected_base, np.abs(expected) + np.abs(found).clip(max=1e5))


def compare(
    density: Density, probes: Probes, reference: Reference, probe_values: ProbeValues, tails: bool = True
) -> Comparison:
    points, moved = probes.near
    near = density(points)
    result = Comparison(near, narrower=_outside(near, probes), unsure=bool(near.failed.any()))
    if tails:
        result.narrower |= _folded(density, probes)
    reached = ~near.failed & ~near.outside.any(axis=1)
    if not reached.any():
        result.priors = sorted(result.narrower)
        return result

    base = int(reached.argmax())

    def mismatches(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return changes_differ(found, expected, found[base], expected[base]) & reached

    blamed, split = set(), True
    prior, likelihood = (
        mismatches(near.prior, probe_values.prior),
        mismatches(near.likelihood, probe_values.likelihood),
    )
    joint = mismatches(near.prior + near.likelihood, probe_values.prior + probe_values.likelihood)
    if joint.any() or not _cancel(near, probe_values, base)[prior | likelihood].all():
        result.likelihood_differs = bool(likelihood.any())
        if np.isfinite(near.prior[base]):
            blamed = {moved[row] if base == 0 else "" for row in np.flatnonzero(prior)}
        else:
            blamed = {""}
    else:
        split = not prior.any()  # a Potential may hold some of each, and only the sum matters
    if tails and base == 0 and np.isfinite(near.prior[0]):
        blamed |= _compare_tails(density, probes, reference, result, probe_values.prior[0], split)

    if tails and split and not result.likelihood_differs:
        result.likelihood_differs = _differs_at_extremes(density, probes, probe_values)

    # Moving a hyperparameter also moves its children's terms, so a blamed child explains it.
    explained = {
        parent for parameter in probes.parameters if parameter.name in blamed for parent in parameter.parents
    }
    blamed = (blamed - explained) | result.narrower | result.wider
    result.priors = [parameter.name for parameter in probes.parameters if parameter.name in blamed] or sorted(
        blamed
    )
    return result


def _cancel(near: Values, probe_values: ProbeValues, base: int) -> np.ndarray:
    """Where the gaps in prior and likelihood undo each other. A large likelihood's rounding must not
    pass for that."""
    with np.errstate(invalid="ignore"):
        gaps = np.array([near.prior - probe_values.prior, near.likelihood - probe_values.likelihood])
        gaps -= gaps[:, [base]]
        return np.abs(gaps.sum(axis=0)) <= 0.01 * np.abs(gaps).max(axis=0)


def _compare_tails(
    density: Density,
    probes: Probes,
    reference: Reference,
    result: Comparison,
    expected_base: float,
    split: bool,
) -> set[str]:
    (points, moved), (forbidden, ruled_out) = probes.far, probes.forbidden
    values = density.prior_only(np.concatenate([points, forbidden]))
    found, known = values.prior[: len(points)], np.isfinite(reference.far_prior)
    by_hand = any(factor.distribution is None for factor in density.joint.data_variables)
    if by_hand and not density.auxiliary.size and not result.likelihood_differs:
        # A Potential that holds the data may hold a bound too. No hyperparameter should move it.
        rows = np.isin(moved, [parent for parameter in probes.parameters for parent in parameter.parents])
        with np.errstate(invalid="ignore"):
            found[rows] += density(points[rows]).likelihood - result.near.likelihood[0]
    outside = values.outside[: len(points)].any(axis=1)
    cut = known & (outside | (np.isneginf(found) & (reference.far_lowest > _UNDERFLOW)))
    result.narrower |= {moved[row] for row in np.flatnonzero(cut & outside)}
    result.wider = {
        name for name, prior in zip(ruled_out, values.prior[len(points) :], strict=True) if prior != -np.inf
    }
    result.wider -= {
        name for name, failed in zip(ruled_out, values.failed[len(points) :], strict=True) if failed
    }
    comparable = known & np.isfinite(found) & (split and not density.auxiliary.size)
    wrong = comparable & changes_differ(found, reference.far_prior, result.near.prior[0], expected_base)
    return {moved[row] for row in np.flatnonzero(wrong | cut)}


def _outside(values: Values, probes: Probes) -> set[str]:
    return {name for name, span in probes.spans.items() if values.outside[:, span].any()}


def _differs_at_extremes(density: Density, probes: Probes, probe_values: ProbeValues) -> bool:
    """Loosely, since right inverse links differ by more rounding there."""
    found = responses(density, probes.extreme)
    known = np.isfinite(found) & np.isfinite(probe_values.extreme)
    return not np.allclose(found[known], probe_values.extreme[known], rtol=1e-4, atol=1e-4)


def _folded(density: Density, probes: Probes) -> set[str]:
    folds = density.uneven_folds()
    names = {name for name, span in probes.spans.items() if folds[span].any()}
    return {
        parameter.name
        for parameter in probes.parameters
        if parameter.name in names and not names & set(parameter.parents)
    }
