"""Finds the alignment under which a model has the fewest differences, and invents the least."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from grader.compare.aligning import Aligner, distance
from grader.compare.candidate import Alignment, Binding
from grader.compare.likelihood import ANY_ORDER, IN_ORDER
from grader.compare.reading import Reading
from grader.compare.relabelling import relabellings
from grader.compare.statement import Statement
from grader.course.stated import marked
from grader.model.parameters import Parameter

_MAX_READ = 6  # alignments that are read in full
_MAX_FORMS = 8
# What counts against an alignment, beside one for each difference. A missing parameter hides its prior
# and its term, so it counts as more than both being wrong would.
_MISSING, _UNEXPLAINED, _UNREAD, _OVERRULED_NAME, _IGNORED_NAME = 1.65, 2.5, 0.6, 0.3, 2.0
_OTHER_FORM, _UNUSABLE, _VAGUE, _TIED, _PART_OF_A_VECTOR = 0.1, 1.5, 1.5, 1.0, 2.0
_NEAR_MISS = -0.1  # of two slopes that a wrong column could belong to, it is the one that it restates


class Search:
    def __init__(self, statement: Statement) -> None:
        self._statement, self._candidate = statement, statement.candidate
        matcher = statement.matcher
        promised = {each.name for each in statement.parameters}
        self._aligner = (
            Aligner(self._candidate, statement.parameters, promised) if statement.open else matcher.aligner
        )
        self._evidence = cache(self._misfit)

    def best(self, first: Alignment | None) -> Reading:
        """`first` is the alignment that came nearest when the statement's names were taken at their word."""
        guesses = self._aligner.by_role(lambda parameter, binding: self._evidence(parameter.name, binding))
        alignments = [each.alignment for each in guesses if each.cost <= guesses[0].cost + 3][:_MAX_READ]
        # Roles are no guide without a design matrix, or where correlated effects share their inputs.
        if first and first not in alignments and (not self._statement.outcomes or self._are_entangled(first)):
            alignments.append(first)
        if len(named := self._aligner.by_name) == len(self._statement.parameters) and named not in alignments:
            alignments.append(named)
        allowed = [each for each in alignments if not self._aligner.swaps_slopes(each, self._slopes)]
        scored: list[tuple[float, Reading]] = []
        for alignment in allowed or [guesses[-1].alignment]:
            # No alignment can beat one that has fewer differences than it has missing parameters.
            if not scored or self._known_cost(alignment) < min(score for score, _ in scored):
                reading = Reading(self._statement, alignment)
                scored.append((self._score(reading), reading))
        scored.sort(key=lambda pair: pair[0])
        return min(
            (self._improved(*pair) for pair in scored[:2] if pair[0] <= scored[0][0] + 3),
            key=lambda pair: pair[0],
        )[1]

    def _are_entangled(self, alignment: Alignment) -> bool:
        owners = [self._candidate.own_inputs(each) for each in alignment.values() if len(each.elements) > 1]
        return bool(owners) and bool((np.sum(owners, axis=0) > 1).any())

    @cached_property
    def _slopes(self) -> set[str]:
        """The single numbers that multiply a column."""
        terms = [
            pair
            for each in self._statement.stated.likelihoods
            if each.predictor
            for pair in each.predictor.terms.items()
        ]
        if not terms:
            return {each.name for each in self._aligner.slopes}
        return {name for name, term in terms if len(term.fingerprints) == 1 and term.multiplied}

    def _known_cost(self, alignment: Alignment) -> float:
        """What counts against an alignment before it is read."""
        aligner, candidate = self._aligner, self._candidate
        cost = (1 + _MISSING) * sum(each.name not in alignment for each in self._statement.parameters)
        taken = candidate.taken(alignment)
        for name, variable in aligner.namesakes.items():
            own = candidate.own_inputs(candidate.whole(variable))
            if name not in alignment or not (own & candidate.own_inputs(alignment[name])).any():
                overruled = _OVERRULED_NAME * (1 if name in alignment else 3)
                cost += overruled if (own & taken).any() or not own.any() else _IGNORED_NAME
        for name, binding in alignment.items():
            # One element of a vector that is otherwise unused is no reading of a single number.
            whole = candidate.own_inputs(candidate.whole(*binding.variables))
            alone = np.array_equal(whole & taken, whole & candidate.own_inputs(binding))
            cost += _PART_OF_A_VECTOR * (
                len(binding.elements) == 1 and alone and bool((whole & ~taken).any())
            )
            if name not in aligner.namesakes or aligner.namesakes[name] != binding.variables[0]:
                cost += self._cost_of_other_name(name, alignment, taken)
        return cost

    def _cost_of_other_name(self, name: str, alignment: Alignment, taken: np.ndarray) -> float:
        """A variable that the data do not inform has little but its name to show what it was meant as."""
        binding, candidate = alignment[name], self._candidate
        sharing = [
            each for key, each in alignment.items() if key != name and each.variables == binding.variables
        ]
        informed = candidate.inputs(binding) & candidate.joint.informed
        if any(len(each.elements) > 1 and not (informed & ~candidate.inputs(each)).any() for each in sharing):
            return _IGNORED_NAME  # a spare element of the effects, as labels from 1 leave
        idle = not sharing and not informed.any()
        gap = distance(name, candidate.name_of(binding))
        # A variable called `beta` that is left over says more about `b` than a slope called `trend` does.
        passed_over = (
            name not in self._aligner.namesakes
            and gap > 0
            and any(
                distance(name, other) == 0
                and not (candidate.own_inputs(candidate.whole(other)) & taken).any()
                for other in candidate.named
            )
        )
        positive = (
            next(each for each in self._statement.parameters if each.name == name).support == "positive"
        )
        unfit = positive and binding.scale == "identity" and not candidate.is_positive(binding)
        return _IGNORED_NAME if passed_over else gap * (2 if unfit else 1 if idle else 0.05)

    def _score(self, reading: Reading) -> float:
        differences = sum({"missing": 0, "other": _VAGUE}.get(each.kind, 1) for each in reading.differences)
        unread = _UNEXPLAINED * reading.unexplained + _UNREAD * reading.unread
        differences += _TIED * len(reading.model.tied)
        differences += _NEAR_MISS * sum(each.near_misses for each in reading.likelihoods)
        unusable = sum(self._is_unusable(each, reading) for each in self._statement.parameters)
        return differences + unread + _UNUSABLE * unusable + self._known_cost(reading.alignment)

    def _improved(self, score: float, reading: Reading) -> tuple[float, Reading]:
        """Tries each doubtful parameter's other forms in turn, and keeps one that leaves less to explain."""
        invented = 0.0
        for alignment in self._with_extra_slopes(reading):
            other = Reading(self._statement, alignment)
            score, reading = min((score, reading), (self._score(other), other), key=lambda pair: pair[0])
        for parameter in sorted(self._statement.parameters, key=lambda each: -each.size):
            if parameter.name not in reading.alignment or not self._is_doubtful(parameter, reading):
                continue
            start, costs = reading, invented
            for binding in list(self._forms(parameter, start.alignment))[:_MAX_FORMS]:
                other = Reading(self._statement, start.alignment | {parameter.name: binding})
                if not self._is_meant(parameter, start, other):
                    continue
                if (found := self._score(other) + costs + _OTHER_FORM) < score:
                    score, reading, invented = found, other, costs + _OTHER_FORM
                if not reading.differences and not reading.unread:
                    return score, reading
        fixed = set(self._statement.matcher.spec.ordered_levels)
        for alignment in (
            relabellings(self._statement.parameters, reading.alignment, fixed) if reading.differences else ()
        ):
            other = Reading(self._statement, alignment)
            if (found := self._score(other) + invented + _OTHER_FORM) < score:
                score, reading = found, other
        return score, reading

    def _with_extra_slopes(self, reading: Reading) -> list[Alignment]:
        """A slope that is missing beside one that is extra may be one slope with a wrong column."""
        extra = [each.binding for each in reading.priors.extra() if each.size == 1]
        missing = [name for name in reading.model.missing if name in self._slopes]
        return [reading.alignment | {name: binding} for name in missing for binding in extra][:_MAX_FORMS]

    def _is_meant(self, parameter: Parameter, before: Reading, after: Reading) -> bool:
        """A form that the student did not mean could turn two mistakes into one that they never made."""
        name, model, candidate = parameter.name, after.model, self._candidate
        first, second, named = before.alignment[name], after.alignment[name], self._aligner.by_name.get(name)
        if second.apart:
            return True  # which is nearer to what the student wrote
        if named and candidate.run_opposite(named, second):
            return False  # the statement's name would stand for the negative of its parameter
        restated = (
            not named and second.variables[0] in candidate.named and candidate.is_raw(first.variables[0])
        )
        if restated and candidate.is_affine(second):
            return True  # the student gave a name to what they made of these raw scores
        told = {each.variable for each in after.differences}
        wrong_children = [
            each.name for each in model.stated.values() if name in each.parents and each.name in told
        ]
        if wrong_children and named and parameter.size == 1:
            return False  # the student named it, and the other form would only move the mistake
        right = name not in told and all(
            child in model.found and marked(name) in after.priors.written(model.found[child]).arguments
            for child in wrong_children
        )
        finding = after.priors.findings.get(parameter.name)
        if right and finding and finding.differs is False:
            return True
        # Raw scores are not the effects, even if the prior of what is made from them is wrong or unread.
        scaled = right and any(each.variable == parameter.name for each in before.differences)
        raw = parameter.size > 1 and (scaled or self._is_unusable(parameter, before))
        return (
            raw
            and candidate.is_affine(second, candidate.own_inputs(first))
            and not candidate.run_opposite(first, second)
        )

    def _is_unusable(self, parameter: Parameter, reading: Reading) -> bool:
        """Whether the form is plainly not the one that the model uses, as raw scores are not."""
        return parameter.size > 1 and any(
            parameter.name in each.design.nonlinear and parameter.name in each.stated.predictor.terms
            for each in reading.likelihoods
            if each.design and each.stated.predictor
        )

    def _is_doubtful(self, parameter: Parameter, reading: Reading) -> bool:
        children = [each.name for each in self._statement.parameters if parameter.name in each.parents]
        near = {parameter.name, *parameter.parents, *children}
        touched = any(
            each.variable in near or each.kind in ("link", "argument", "other")
            for each in reading.differences
        )
        return touched or reading.unexplained or self._is_unusable(parameter, reading)

    def _forms(self, parameter: Parameter, alignment: Alignment) -> Iterator[Binding]:
        binding, candidate = alignment[parameter.name], self._candidate
        if taken := [parent for parent, _ in candidate.taken_in(parameter, alignment)]:
            roles = [role for role in ("centre", "scale") if getattr(parameter, role) in taken]
            yield from (replace(binding, apart=apart) for apart in dict.fromkeys([*zip(roles), tuple(roles)]))
        for other in self._statement.parameters if parameter.size > 1 else ():
            elsewhere = other.size == 1 and other.support == "real" and other.name not in parameter.parents
            if (
                elsewhere
                and other.name in alignment
                and (candidate.inputs(alignment[other.name]) & candidate.lineage(binding)).any()
            ):
                yield replace(binding, less=other.name)
        # An open model's priors are free, so any function of a required variable would pass for it.
        if not (self._statement.open and parameter.size == 1 and parameter.name in self._aligner.namesakes):
            yield from self._aligner.forms(parameter, alignment)

    def _misfit(self, name: str, binding: Binding) -> float:
        """How far a variable's column of the design matrix is from the parameter's, from 0 to 1."""
        candidate, parameters = self._candidate, self._statement.parameters
        own = candidate.own_inputs(binding)
        for outcome, *_ in self._statement.outcomes:
            wanted, likelihood = outcome.stated.predictor, outcome.likelihood
            found = outcome.predictors.columns_at_centre(wanted.argument, wanted.link) if wanted else None
            if wanted is None or found is None:
                continue
            weights = (
                IN_ORDER if outcome.as_many and outcome.stated.in_data_order and outcome.text else ANY_ORDER
            )
            found = found[weights][:, own].T
            if not found.any():
                continue
            if name in wanted.terms:
                return _gap(found, wanted.terms[name].fingerprints[:, weights])
            # A hierarchy's mean that is in the linear model has the column of all its effects together.
            for child in (each.name for each in parameters if each.centre == name):
                columns = wanted.terms[child].fingerprints if child in wanted.terms else likelihood.weights
                gap = _gap(found.sum(axis=0)[None], columns[:, weights].sum(axis=0)[None])
                return np.inf if gap == 1 else gap
        return 0


def _gap(found: np.ndarray, expected: np.ndarray) -> float:
    """Between two sets of columns, whatever their order and their common factor."""
    found, expected = (each[each.any(axis=1)] for each in (found, expected))
    if found.shape != expected.shape:
        return 1
    found, expected = (np.sort(np.abs(each) / np.abs(each).sum(), axis=0) for each in (found, expected))
    return float(np.clip(np.abs(found - expected).sum() / 0.003 - 0.2, 0, 1))
