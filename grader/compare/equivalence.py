"""Tests whether a model has the reference's joint density, under one alignment or under any."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from grader.compare.aligning import Aligner
from grader.compare.candidate import Alignment, Candidate
from grader.compare.probes import Probes, changes_differ, differ
from grader.compare.relabelling import (
    by_element,
    relabellings,
    responses,
    with_clusters_in_order,
    with_slopes_in_order,
)
from grader.course.key import ProbeValues, Reference
from grader.course.rubric import Model
from grader.model.density import CannotIntegrate, Density, LogDensities
from grader.model.inverse import TooFewInputs

# Below this, a density written as log(pdf) underflows, and -inf says nothing about the support.
UNDERFLOW = -600
_MAX_FORMS = 5
_FIRST_TRIES = 2


@dataclass
class Comparison:
    near: LogDensities
    prior_differs: bool = False
    likelihood_differs: bool = False
    moved: set[str] = field(default_factory=set)  # the parameters whose moves showed the prior to differ
    unsure: bool = False  # the solver gave up at a point that matters

    @property
    def same(self) -> bool:
        return not (self.prior_differs or self.likelihood_differs or self.unsure)


@dataclass
class Match:
    alignment: Alignment
    density: Density | None = None  # None if the model does not let the parameters vary freely
    comparison: Comparison | None = None  # None if the densities cannot be compared

    @property
    def same(self) -> bool:
        return bool(self.comparison and self.comparison.same)

    @property
    def distance(self) -> float:
        """Roughly how far from the reference it is, to choose which match is worth improving."""
        if (found := self.comparison) is None:
            return 100 if self.density else 200
        unreachable = found.unsure or bool(found.near.outside.any())
        return found.prior_differs + len(found.moved) + 2 * found.likelihood_differs + 3 * unreachable


def probe_values(density: Density, probes: Probes) -> ProbeValues:
    near = density(probes.near[0])
    return ProbeValues(
        prior=near.prior,
        likelihood=near.likelihood,
        tied=responses(density, probes.tied),
        extreme=responses(density, probes.extreme),
        by_element={each.name: by_element(density, probes, each) for each in probes.indexed},
    )


class Matcher:
    """Compares one model with one reference, on the real outcomes or on the redrawn ones."""

    def __init__(
        self, candidate: Candidate, reference: Reference, spec: Model, redrawn: bool = False
    ) -> None:
        self.candidate, self.reference, self.spec = candidate, reference, spec
        self.expected = reference.probe_values[redrawn]
        self.probes = Probes(reference.parameters, reference.base_points)
        promised = spec.parameters if spec.required is None else spec.required
        self.aligner = Aligner(candidate, reference.parameters, set(promised))

    def best(self, first: Alignment | None = None, thorough: bool = True) -> Match | None:
        """`first` is an alignment that held on other data, where the tails were compared already."""
        if (
            first
            and all(map(self.candidate.has, first.values()))
            and (match := self.match(first, tails=False)).same
        ):
            return match
        matches = []
        for alignment in islice(self.aligner.complete(), None if thorough else _FIRST_TRIES):
            matches.append(self.match(alignment))
            if matches[-1].same:
                return matches[-1]
        for match in sorted(matches, key=lambda each: each.distance)[: 2 * thorough]:
            matches.append(self._improved(match))
            if matches[-1].same:
                break
        return min(matches, key=lambda each: each.distance, default=None)

    def match(self, alignment: Alignment, tails: bool = True) -> Match:
        """Compares under an alignment, once its slopes and clusters are in the likelihood's order."""
        match = self._compared(alignment, tails)
        if match.density and match.comparison and match.comparison.likelihood_differs:
            with suppress(CannotIntegrate, TooFewInputs):
                if (ordered := self._in_order(match.density, alignment)) != alignment:
                    return self._compared(ordered, tails)
        return match

    def _improved(self, match: Match) -> Match:
        """Tries each parameter's other named forms and each relabelling, and keeps those that come nearer."""
        by_hand = any(each.distribution is None for each in self.candidate.joint.data_variables)
        for parameter in self.probes.parameters:
            binding = match.alignment[parameter.name]
            forms = self.aligner.forms(parameter, match.alignment)
            forms = [each for each in forms if each.variables[0] in self.candidate.named][:_MAX_FORMS]
            if parameter.name in self.aligner.by_name:
                forms = [
                    each for each in forms if each.variables == binding.variables and each.scale == "identity"
                ]
            if by_hand and parameter.parents:  # its prior may be inside that Potential
                forms.append(replace(binding, apart=("centre", "scale")))
            match = self._nearest(match, [match.alignment | {parameter.name: each} for each in forms])
        fixed = set(self.spec.ordered_levels)
        # A likelihood that is the same in any order of the labels leaves them to the prior.
        alone = match.comparison.moved if match.comparison and not match.comparison.likelihood_differs else ()
        return self._nearest(match, list(relabellings(self.probes.parameters, match.alignment, fixed, alone)))

    def _nearest(self, match: Match, alignments: list[Alignment]) -> Match:
        for alignment in alignments:
            if not match.same:
                match = min(match, self.match(alignment), key=lambda each: each.distance)
        return match

    def _in_order(self, density: Density, alignment: Alignment) -> Alignment:
        probes, expected = self.probes, self.expected
        slopes = [each for each in self.aligner.slopes if each.name not in self.aligner.by_name]
        tied = responses(density, probes.tied)
        if len(slopes) > 1:
            alignment = with_slopes_in_order(tied, alignment, slopes, probes, expected)
            tied = responses(self.candidate.density(probes.parameters, alignment), probes.tied)
        # A vector that is not tied at that point, such as one that sums to zero, may still be out of order.
        untied = any(each.support != "real" for each in probes.indexed)
        if not untied and differ(tied, expected.tied).any():
            return alignment
        return with_clusters_in_order(self.candidate, alignment, probes, expected)

    @cached_property
    def _left_over(self) -> np.ndarray:
        """Inputs that are not worth integrating out: those with a statement's name but another size."""
        names = [name for key, name in self.aligner.namesakes.items() if key not in self.aligner.by_name]
        return self.candidate.taken({name: self.candidate.whole(name) for name in names})

    def _compared(self, alignment: Alignment, tails: bool) -> Match:
        match = Match(alignment)
        with suppress(TooFewInputs, CannotIntegrate):
            match.density = self.candidate.density(self.probes.parameters, alignment)
            if not self._left_over[match.density.auxiliary].any():
                match.comparison = self._comparison(match.density, tails)
        return match

    def _comparison(self, density: Density, tails: bool) -> Comparison:
        (points, moved), expected = self.probes.near, self.expected
        if density.auxiliary.size:
            # Integrals are slow, and a few points rule most alignments out.
            few = density(points[:3])
            in_prior, in_joint = (
                bool(changes_differ(found, wanted[:3], found[0], wanted[0]).any())
                for found, wanted in (
                    (few.prior, expected.prior),
                    (few.prior + few.likelihood, expected.prior + expected.likelihood),
                )
            )
            if in_joint and not few.failed.any():
                return Comparison(few, in_prior, likelihood_differs=not in_prior, unsure=not in_prior)
        near = density(points)
        unreachable = np.asarray(near.outside.any(axis=0) | (density.uneven_folds() if tails else False))
        names = {name for name, span in self.probes.spans.items() if unreachable[span].any()}
        result = Comparison(near, prior_differs=bool(names), moved=names, unsure=bool(near.failed.any()))
        reached = ~near.failed & ~near.outside.any(axis=1)
        if not reached.any():
            return result
        base = int(reached.argmax())

        def mismatches(found: np.ndarray, wanted: np.ndarray) -> np.ndarray:
            return changes_differ(found, wanted, found[base], wanted[base]) & reached

        prior, likelihood = (
            mismatches(near.prior, expected.prior),
            mismatches(near.likelihood, expected.likelihood),
        )
        joint = mismatches(near.prior + near.likelihood, expected.prior + expected.likelihood)
        # A Potential may hold some of the prior and some of the likelihood, and then only their sum matters.
        mixed = prior.any() and not joint.any() and _cancel(near, expected, base)[prior | likelihood].all()
        if not mixed:
            result.likelihood_differs = bool(likelihood.any() or (joint.any() and not prior.any()))
            result.prior_differs |= bool(prior.any())
            if base == 0 and np.isfinite(near.prior[0]):
                result.moved |= {moved[row] for row in np.flatnonzero(prior)} - {""}
        if tails and base == 0 and np.isfinite(near.prior[0]):
            names = self._differing_in_tails(density, result, values_count=not mixed)
            result.prior_differs |= bool(names)
            result.moved |= names
        if tails and not mixed and not result.likelihood_differs:
            result.likelihood_differs = differs_at_extremes(responses(density, self.probes.extreme), expected)
        return result

    def _differing_in_tails(self, density: Density, result: Comparison, values_count: bool) -> set[str]:
        """The parameters whose support is narrower or wider, or whose prior differs far out."""
        (points, moved), (forbidden, ruled_out) = self.probes.far, self.probes.forbidden
        reference, values = self.reference, density.rough_prior(np.concatenate([points, forbidden]))
        found, known = values.prior[: len(points)], np.isfinite(reference.far_prior)
        by_hand = any(each.distribution is None for each in density.joint.data_variables)
        if by_hand and not density.auxiliary.size and not result.likelihood_differs:
            # A Potential that holds the data may hold a bound too. No hyperparameter should move it.
            rows = np.isin(moved, [parent for each in self.probes.parameters for parent in each.parents])
            with np.errstate(invalid="ignore"):
                found[rows] += density(points[rows]).likelihood - result.near.likelihood[0]
        outside = values.outside[: len(points)].any(axis=1)
        narrower = known & (outside | (np.isneginf(found) & (reference.far_lowest > UNDERFLOW)))
        wider = ~np.isneginf(values.prior[len(points) :]) & ~values.failed[len(points) :]
        comparable = known & np.isfinite(found) & (values_count and not density.auxiliary.size)
        wrong = changes_differ(found, reference.far_prior, result.near.prior[0], self.expected.prior[0])
        shown = np.concatenate([narrower | (comparable & wrong), wider])
        return {name for name, differs in zip(moved + ruled_out, shown, strict=True) if differs}


def _cancel(near: LogDensities, expected: ProbeValues, base: int) -> np.ndarray:
    """Where the gaps in prior and likelihood undo each other. A large likelihood's rounding must not
    pass for that."""
    with np.errstate(invalid="ignore"):
        gaps = np.array([near.prior - expected.prior, near.likelihood - expected.likelihood])
        gaps -= gaps[:, [base]]
        return np.abs(gaps.sum(axis=0)) <= 0.01 * np.abs(gaps).max(axis=0)


def differs_at_extremes(found: np.ndarray, expected: ProbeValues) -> bool:
    """The tolerance is loose, since right inverse links differ by more rounding there."""
    known = np.isfinite(found) & np.isfinite(expected.extreme)
    return not np.allclose(found[known], expected.extreme[known], rtol=1e-4, atol=1e-4)
