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

    def __init__(self, candidate: Candidate, blocks: list[Parameter], promised: set[str]) -> None:
        self.candidate, self.blocks = candidate, blocks
        self.pinned: Alignment = {}
        for block in blocks:
            names = [block.name] if block.name in candidate.steps else []
            names += [name for name in candidate.steps if spelling(name) == spelling(block.name)]
            sources = [source for name in names if (source := self._fitted(name, block))]
            if sources and block.name in promised:
                self.pinned[block.name] = sources[0]
        hyperparameters = {parent for block in blocks for parent in block.parents}
        self.slopes = [
            b for b in blocks if b.size == 1 and b.support == "real" and b.name not in hyperparameters
        ]
        self.options = {block.name: self._options(block) for block in blocks}

    def _fitted(self, variable: str, block: Parameter) -> Binding | None:
        size = self.candidate.steps[variable].size
        if size == block.size:
            return self.candidate.whole(variable)
        if 1 < block.size < size and block.support == "real":
            source = self.candidate.used_elements(variable, block.size)
            pattern = self.candidate.pattern(variable)
            # One value per row of the data is not a vector of effects.
            return source if pattern.any(axis=0).sum() >= size else None
        return None

    def _options(self, block: Parameter) -> Options:
        if block.name in self.pinned:
            options = [(0.0, self.pinned[block.name])]
        else:
            taken = {source.variable for source in self.pinned.values()}
            options = [
                o for name in self.candidate.steps if name not in taken for o in self._from(name, block)
            ]
        options += [
            (cost + _SLIGHTLY, other) for cost, source in options for other in self._restated(source, block)
        ]
        return sorted(options, key=lambda option: option[0])

    def _restated(self, source: Binding, block: Parameter) -> Iterator[Binding]:
        if block.parents and any(factor.law is None for factor in self.candidate.joint.data_factors):
            yield replace(source, complete=True)  # its prior may be inside that Potential
        steps = self.candidate.steps[source.variable]
        if steps.ndim == 2 and min(steps.shape) > 1 and steps.size == block.size and not block.clusters:
            yield reordered(source, np.arange(steps.size).reshape(steps.shape).T.ravel())

    def _from(self, variable: str, block: Parameter) -> Iterator[tuple[float, Binding]]:
        candidate, size = self.candidate, self.candidate.steps[variable].size
        cost = _distance(block.name, variable)
        if candidate.is_raw(variable):
            cost += _SOMEWHAT
        if size != block.size:
            cost += _SOMEWHAT
        if not (candidate.inputs(candidate.whole(variable)) & candidate.joint.informed).any():
            cost += _VERY
        if block.size > 1:
            if source := self._fitted(variable, block):
                yield cost, source
            return
        for element in range(size if size <= _MAX_BUNDLE else 0):
            source = Binding(variable, (element,))
            inputs = candidate.inputs(source).sum()
            if inputs == 1 or (inputs and size == 1):
                yield from (
                    (cost + extra, replace(source, link=link)) for extra, link in self._links(source, block)
                )

    def _links(self, source: Binding, block: Parameter) -> list[tuple[float, Link]]:
        positive = self.candidate.is_positive(source)
        if block.support != "positive":
            return [(_VERY if positive else 0, "identity")]
        return [(0, "identity"), (_VERY, "precision"), (_VERY, "variance")] if positive else [(_VERY, "log")]

    def alternatives(self, block: Parameter, source: Binding) -> list[Binding]:
        """Other forms of the same free variable, such as its exponential or a Deterministic of it."""
        own = self.candidate.own_inputs(source)
        others = (other for _, other in self.options[block.name] if other != source)
        return [other for other in others if np.array_equal(self.candidate.own_inputs(other), own)]

    def readings(self) -> list[Alignment]:
        """Ways to share the free variables out among the parameters, each in its likeliest form.

        Slopes get their likeliest source alone: `rearrange_slopes` finds their order at once.
        """
        # The most easily recognised go first: named ones, vectors, scales, means and then slopes.
        order = sorted(
            self.blocks,
            key=lambda b: (b.name not in self.pinned, b in self.slopes, b.size == 1, b.support == "real"),
        )
        found = islice(self._extend(order, {}, 0), _MAX_COMBINATIONS)
        return [alignment for _, alignment in sorted(found, key=lambda pair: pair[0])]

    def _extend(
        self, blocks: list[Parameter], alignment: Alignment, cost: float
    ) -> Iterator[tuple[float, Alignment]]:
        if not blocks:
            yield cost, alignment
            return
        block = blocks[0]
        distinct: dict[bytes, tuple[bool, float, Binding]] = {}
        for extra, source in self.options[block.name]:
            if block.name in self.pinned or self._is_free(source, alignment):
                stranger = self._is_stranger(block, source, alignment)
                distinct.setdefault(self.candidate.own_inputs(source).tobytes(), (stranger, extra, source))
        ranked = sorted(distinct.values(), key=lambda option: option[:2])
        for stranger, extra, source in ranked[: 1 if block in self.slopes else 4]:
            if stranger == ranked[0][0]:
                yield from self._extend(
                    blocks[1:], alignment | {block.name: source}, cost + extra + _VERY * stranger
                )

    def _is_free(self, source: Binding, alignment: Alignment) -> bool:
        own = self.candidate.own_inputs(source)
        return not any((own & self.candidate.own_inputs(other)).any() for other in alignment.values())

    def _is_stranger(self, block: Parameter, source: Binding, alignment: Alignment) -> bool:
        """A hyperparameter's source that has no part in the effects that it should govern."""
        inputs = self.candidate.inputs(source)
        children = [alignment[b.name] for b in self.blocks if block.name in b.parents and b.name in alignment]
        unrelated = any(not (self.candidate.lineage(child) & inputs).any() for child in children)
        return unrelated or self.candidate.is_positive(source) != (
            block.support == "positive" and source.link != "log"
        )
