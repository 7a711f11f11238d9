"""Plausible readings of a model, the likeliest first."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from grader.compare.alignment import Alignment, Binding, Candidate, Link, reordered
from grader.model.probes import Parameter

_MAX_COMBINATIONS = 300
_MAX_BUNDLE = 12  # scalars kept in one vector
_SYNONYMS = {"alpha": "a", "beta": "b", "gamma": "g", "sd": "sigma", "mu": "abar", "mean": "bar"}
# How unlikely a guess is. The distance between two names is at most about 1.
_SLIGHTLY, _SOMEWHAT, _VERY = 0.1, 1.0, 3.0

Options = list[tuple[float, Binding]]  # each with how unlikely it is


def spelling(name: str) -> str:
    """A name without what does not tell names apart: case, underscores, script, a model's prefix."""
    name = (
        unicodedata.normalize("NFKD", name.rpartition("::")[2])
        .replace("\u0304", "bar")
        .replace("\u0305", "bar")
    )
    greek = (
        unicodedata.name(c).split()[-1] if "\u0391" <= c <= "\u03c9" and c.isalpha() else c for c in name
    )
    return re.sub(r"[\W_]", "", "".join(greek).lower())


def _distance(wanted: str, found: str) -> float:
    plain = re.sub("|".join(_SYNONYMS), lambda match: _SYNONYMS[match[0]], spelling(found))
    wanted = spelling(wanted)
    return 1 - SequenceMatcher(None, wanted, plain).ratio() + 0.2 * (not plain.startswith(wanted))


class Guesser:
    """A parameter whose own name the student used is never looked for elsewhere."""

    def __init__(self, candidate: Candidate, parameters: list[Parameter], promised: set[str]) -> None:
        self.candidate, self.parameters = candidate, parameters
        self.pinned: Alignment = {}
        for parameter in parameters:
            names = [parameter.name] if parameter.name in candidate.steps else []
            names += [name for name in candidate.steps if spelling(name) == spelling(parameter.name)]
            sources = [source for name in names if (source := self._fitted(name, parameter))]
            if sources and parameter.name in promised:
                self.pinned[parameter.name] = sources[0]
        hyperparameters = {parent for parameter in parameters for parent in parameter.parents}
        self.slopes = [
            b for b in parameters if b.size == 1 and b.support == "real" and b.name not in hyperparameters
        ]
        self.options = {parameter.name: self._options(parameter) for parameter in parameters}

    def _fitted(self, variable: str, parameter: Parameter) -> Binding | None:
        size = self.candidate.steps[variable].size
        if size == parameter.size:
            return self.candidate.whole(variable)
        if 1 < parameter.size < size and parameter.support == "real":
            source = self.candidate.used_elements(variable, parameter.size)
            pattern = self.candidate.pattern(variable)
            # One value per row of the data is not a vector of effects.
            return source if pattern.any(axis=0).sum() >= size else None
        return None

    def _options(self, parameter: Parameter) -> Options:
        if parameter.name in self.pinned:
            options = [(0.0, self.pinned[parameter.name])]
        else:
            taken = {source.variable for source in self.pinned.values()}
            options = [
                o for name in self.candidate.steps if name not in taken for o in self._from(name, parameter)
            ]
        options += [
            (cost + _SLIGHTLY, other)
            for cost, source in options
            for other in self._restated(source, parameter)
        ]
        return sorted(options, key=lambda option: option[0])

    def _restated(self, source: Binding, parameter: Parameter) -> Iterator[Binding]:
        if parameter.parents and any(
            factor.distribution is None for factor in self.candidate.joint.data_variables
        ):
            yield replace(source, complete=True)  # its prior may be inside that Potential
        steps = self.candidate.steps[source.variable]
        if (
            steps.ndim == 2
            and min(steps.shape) > 1
            and steps.size == parameter.size
            and not parameter.clusters
        ):
            yield reordered(source, np.arange(steps.size).reshape(steps.shape).T.ravel())

    def _from(self, variable: str, parameter: Parameter) -> Iterator[tuple[float, Binding]]:
        candidate, size = self.candidate, self.candidate.steps[variable].size
        cost = _distance(parameter.name, variable)
        if candidate.is_raw(variable):
            cost += _SOMEWHAT
        if size != parameter.size:
            cost += _SOMEWHAT
        if not (candidate.inputs(candidate.whole(variable)) & candidate.joint.informed).any():
            cost += _VERY
        if parameter.size > 1:
            if source := self._fitted(variable, parameter):
                yield cost, source
            return
        for element in range(size if size <= _MAX_BUNDLE else 0):
            source = Binding(variable, (element,))
            inputs = candidate.inputs(source).sum()
            if inputs == 1 or (inputs and size == 1):
                yield from (
                    (cost + extra, replace(source, link=link))
                    for extra, link in self._links(source, parameter)
                )

    def _links(self, source: Binding, parameter: Parameter) -> list[tuple[float, Link]]:
        positive = self.candidate.is_positive(source)
        if parameter.support != "positive":
            return [(_VERY if positive else 0, "identity")]
        return [(0, "identity"), (_VERY, "precision"), (_VERY, "variance")] if positive else [(_VERY, "log")]

    def alternatives(self, parameter: Parameter, source: Binding) -> list[Binding]:
        """Other forms of the same free variable, such as its exponential or a Deterministic of it."""
        own = self.candidate.own_inputs(source)
        others = (other for _, other in self.options[parameter.name] if other != source)
        return [other for other in others if np.array_equal(self.candidate.own_inputs(other), own)]

    def readings(self) -> list[Alignment]:
        """Ways to share the free variables out among the parameters, each in its likeliest form.

        Slopes get their likeliest source alone: `rearrange_slopes` finds their order at once.
        """
        # The most easily recognised go first: named ones, vectors, scales, means and then slopes.
        order = sorted(
            self.parameters,
            key=lambda b: (b.name not in self.pinned, b in self.slopes, b.size == 1, b.support == "real"),
        )
        found = islice(self._extend(order, {}, 0), _MAX_COMBINATIONS)
        return [alignment for _, alignment in sorted(found, key=lambda pair: pair[0])]

    def _extend(
        self, parameters: list[Parameter], alignment: Alignment, cost: float
    ) -> Iterator[tuple[float, Alignment]]:
        if not parameters:
            yield cost, alignment
            return
        parameter = parameters[0]
        distinct: dict[bytes, tuple[bool, float, Binding]] = {}
        for extra, source in self.options[parameter.name]:
            if parameter.name in self.pinned or self._is_free(source, alignment):
                stranger = self._is_stranger(parameter, source, alignment)
                distinct.setdefault(self.candidate.own_inputs(source).tobytes(), (stranger, extra, source))
        ranked = sorted(distinct.values(), key=lambda option: option[:2])
        for stranger, extra, source in ranked[: 1 if parameter in self.slopes else 4]:
            if stranger == ranked[0][0]:
                yield from self._extend(
                    parameters[1:], alignment | {parameter.name: source}, cost + extra + _VERY * stranger
                )

    def _is_free(self, source: Binding, alignment: Alignment) -> bool:
        own = self.candidate.own_inputs(source)
        return not any((own & self.candidate.own_inputs(other)).any() for other in alignment.values())

    def _is_stranger(self, parameter: Parameter, source: Binding, alignment: Alignment) -> bool:
        """A hyperparameter's source that has no part in the effects that it should govern."""
        inputs = self.candidate.inputs(source)
        children = [
            alignment[b.name] for b in self.parameters if parameter.name in b.parents and b.name in alignment
        ]
        unrelated = any(not (self.candidate.lineage(child) & inputs).any() for child in children)
        return unrelated or self.candidate.is_positive(source) != (
            parameter.support == "positive" and source.link != "log"
        )
