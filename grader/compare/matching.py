"""Searches for a reading under which a model is the reference."""

from contextlib import suppress
from dataclasses import dataclass

from grader.compare.alignment import Alignment, Candidate
from grader.compare.comparison import Comparison, compare
from grader.compare.guesses import Guesser
from grader.compare.probe_values import rearrange_elements, rearrange_slopes, responses
from grader.course.key import ProbeValues, Reference
from grader.model.density import CannotIntegrate, Density
from grader.model.inverse import TooFewInputs
from grader.model.probes import Parameter, Probes, differ

_MAX_READINGS = 48  # four scales in any order, with two vectors of one length
_MAX_FORMS = 5


@dataclass
class Match:
    alignment: Alignment
    density: Density | None = None
    comparison: Comparison | None = None  # None if the densities cannot be compared
    constrained: str | None = None  # a parameter that the model does not let vary freely

    @property
    def same(self) -> bool:
        return bool(self.comparison and self.comparison.same)

    @property
    def rank(self) -> float:
        return self.comparison.faults if self.comparison else 100 if self.density else 200


class Matcher:
    """`promised` are the names that the statement gives."""

    def __init__(
        self, candidate: Candidate, reference: Reference, survey: ProbeValues, promised: set[str]
    ) -> None:
        self.candidate, self.reference, self.survey = candidate, reference, survey
        self.probes = Probes(reference.blocks, reference.anchors)
        self.guesser = Guesser(candidate, reference.blocks, promised)

    def best(self, first: Alignment | None = None) -> Match | None:
        """`first` is a reading that held on other data, where the tails were compared already."""
        if first and self._applies(first) and (attempt := self.attempt(first, tails=False)).same:
            return attempt
        attempts = []
        for alignment in self.guesser.readings()[:_MAX_READINGS]:
            attempts.append(self._refined(self.attempt(alignment)))
            if attempts[-1].same:
                return attempts[-1]
        promising = sorted(attempts, key=lambda attempt: attempt.rank)[:2]
        return min(map(self._in_better_forms, promising), key=lambda attempt: attempt.rank, default=None)

    def _in_better_forms(self, attempt: Match) -> Match:
        """Tries each parameter's other forms in turn, and keeps one that leaves fewer faults."""
        for block in self.probes.blocks:
            for source in self.guesser.alternatives(block, attempt.alignment[block.name])[:_MAX_FORMS]:
                if attempt.same:
                    return attempt
                other = self._refined(self.attempt(attempt.alignment | {block.name: source}))
                attempt = other if other.rank < attempt.rank else attempt
        return attempt

    def _applies(self, alignment: Alignment) -> bool:
        steps = self.candidate.steps
        return all(
            s.variable in steps and max(s.elements) < steps[s.variable].size for s in alignment.values()
        )

    def attempt(self, alignment: Alignment, tails: bool = True) -> Match:
        attempt = Match(alignment)
        try:
            attempt.density = self.candidate.density(self.probes.blocks, alignment)
        except TooFewInputs as error:
            attempt.constrained = self._constrained(alignment, int(error.outputs[-1]))
            return attempt
        with suppress(CannotIntegrate):
            attempt.comparison = compare(attempt.density, self.probes, self.reference, self.survey, tails)
        return attempt

    def _constrained(self, alignment: Alignment, row: int) -> str:
        """The largest parameter that shares an input with the one that could not be set."""
        name = next(name for name, span in self.probes.spans.items() if span.start <= row < span.stop)
        inputs = self.candidate.inputs(alignment[name])
        sharing = [
            b
            for b in self.probes.blocks
            if b.name == name or (inputs & self.candidate.inputs(alignment[b.name])).any()
        ]
        return max(sharing, key=lambda block: block.size).name

    def _refined(self, attempt: Match) -> Match:
        """With unnamed slopes and arbitrary clusters put in the order that the likelihood shows."""
        if not (attempt.density and attempt.comparison and attempt.comparison.likelihood_differs):
            return attempt
        slopes = [block for block in self.guesser.slopes if block.name not in self.guesser.pinned]
        alignment = self.rearranged(attempt.density, attempt.alignment, slopes)
        return attempt if alignment == attempt.alignment else self.attempt(alignment)

    def rearranged(
        self, density: Density, alignment: Alignment, slopes: list[Parameter], any_vector: bool = False
    ) -> Alignment:
        with suppress(CannotIntegrate, TooFewInputs):
            tied = responses(density, self.probes.tied)
            if len(slopes) > 1:
                alignment = rearrange_slopes(tied, alignment, slopes, self.probes, self.survey)
                tied = responses(self.candidate.density(self.probes.blocks, alignment), self.probes.tied)
            if not differ(tied, self.survey.tied).any():
                alignment, _ = rearrange_elements(
                    self.candidate, alignment, self.probes, self.survey, any_vector
                )
        return alignment
