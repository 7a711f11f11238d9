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
        self, candidate: Candidate, reference: Reference, probe_values: ProbeValues, promised: set[str]
    ) -> None:
        self.candidate, self.reference, self.probe_values = candidate, reference, probe_values
        self.probes = Probes(reference.parameters, reference.base_points)
        self.guesser = Guesser(candidate, reference.parameters, promised)

    def best(self, first: Alignment | None = None) -> Match | None:
        """`first` is a reading that held on other data, where the tails were compared already."""
        if first and self._applies(first) and (match := self.match(first, tails=False)).same:
            return match
        matches = []
        for alignment in self.guesser.readings()[:_MAX_READINGS]:
            matches.append(self._refined(self.match(alignment)))
            if matches[-1].same:
                return matches[-1]
        promising = sorted(matches, key=lambda match: match.rank)[:2]
        return min(map(self._in_better_forms, promising), key=lambda match: match.rank, default=None)

    def _in_better_forms(self, match: Match) -> Match:
        """Tries each parameter's other forms in turn, and keeps one that leaves fewer faults."""
        for parameter in self.probes.parameters:
            for source in self.guesser.alternatives(parameter, match.alignment[parameter.name])[:_MAX_FORMS]:
                if match.same:
                    return match
                other = self._refined(self.match(match.alignment | {parameter.name: source}))
                match = other if other.rank < match.rank else match
        return match

    def _applies(self, alignment: Alignment) -> bool:
        steps = self.candidate.steps
        return all(
            s.variable in steps and max(s.elements) < steps[s.variable].size for s in alignment.values()
        )

    def match(self, alignment: Alignment, tails: bool = True) -> Match:
        match = Match(alignment)
        try:
            match.density = self.candidate.density(self.probes.parameters, alignment)
        except TooFewInputs as error:
            match.constrained = self._constrained(alignment, int(error.outputs[-1]))
            return match
        with suppress(CannotIntegrate):
            match.comparison = compare(match.density, self.probes, self.reference, self.probe_values, tails)
        return match

    def _constrained(self, alignment: Alignment, row: int) -> str:
        """The largest parameter that shares an input with the one that could not be set."""
        name = next(name for name, span in self.probes.spans.items() if span.start <= row < span.stop)
        inputs = self.candidate.inputs(alignment[name])
        sharing = [
            b
            for b in self.probes.parameters
            if b.name == name or (inputs & self.candidate.inputs(alignment[b.name])).any()
        ]
        return max(sharing, key=lambda parameter: parameter.size).name

    def _refined(self, match: Match) -> Match:
        """With unnamed slopes and arbitrary clusters put in the order that the likelihood shows."""
        if not (match.density and match.comparison and match.comparison.likelihood_differs):
            return match
        slopes = [parameter for parameter in self.guesser.slopes if parameter.name not in self.guesser.pinned]
        alignment = self.rearranged(match.density, match.alignment, slopes)
        return match if alignment == match.alignment else self.match(alignment)

    def rearranged(
        self, density: Density, alignment: Alignment, slopes: list[Parameter], any_vector: bool = False
    ) -> Alignment:
        with suppress(CannotIntegrate, TooFewInputs):
            tied = responses(density, self.probes.tied)
            if len(slopes) > 1:
                alignment = rearrange_slopes(tied, alignment, slopes, self.probes, self.probe_values)
                tied = responses(self.candidate.density(self.probes.parameters, alignment), self.probes.tied)
            if not differ(tied, self.probe_values.tied).any():
                alignment, _ = rearrange_elements(
                    self.candidate, alignment, self.probes, self.probe_values, any_vector
                )
        return alignment
