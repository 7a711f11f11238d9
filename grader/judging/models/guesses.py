"""Plausible readings of a model, the likeliest first."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from grader.judging.models.readings import Candidate, Reading, Source
from grader.maths.probes import Block

_MAX_COMBINATIONS = 300
_MAX_BUNDLE = 12  # scalars kept in one vector
_SYNONYMS = {"alpha": "a", "beta": "b", "gamma": "g", "sd": "sigma", "mu": "abar", "mean": "bar"}

Options = list[tuple[float, Source]]  # each with how unlikely it is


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

    def __init__(self, candidate: Candidate, blocks: list[Block], promised: set[str]) -> None:
        self.candidate, self.blocks = candidate, blocks
        self.pinned: Reading = {}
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

    def _fitted(self, variable: str, block: Block) -> Source | None:
        size = self.candidate.steps[variable].size
        if size == block.size:
            return self.candidate.whole(variable)
        if 1 < block.size < size and block.support == "real":
            source = self.candidate.used_elements(variable, block.size)
            pattern = self.candidate.pattern(variable)
            # One value per row of the data is not a vector of effects.
            return source if pattern.any(axis=0).sum() >= size else None
        return None

    def _options(self, block: Block) -> Options:
        if block.name in self.pinned:
            options = [(0.0, self.pinned[block.name])]
        else:
            taken = {source.variable for source in self.pinned.values()}
            options = [
                o for name in self.candidate.steps if name not in taken for o in self._from(name, block)
            ]
        for cost, source in list(options):
            if block.parents and any(factor.law is None for factor in self.candidate.joint.data_factors):
                options.append(
                    (cost + 0.1, replace(source, complete=True))
                )  # its prior may be in that Potential
            shape = self.candidate.steps[source.variable].shape
            if (
                len(shape) == 2
                and min(shape) > 1
                and not block.clusters
                and len(source.elements) == np.prod(shape)
            ):
                transposed = np.arange(len(source.elements)).reshape(shape).T.ravel()
                options.append((cost + 0.1, replace(source, elements=tuple(transposed.tolist()))))
        return sorted(options, key=lambda option: option[0])

    def _from(self, variable: str, block: Block) -> Iterator[tuple[float, Source]]:
        candidate = self.candidate
        cost = _distance(block.name, variable) + candidate.is_raw(variable)
        cost += 2 * (not (candidate.inputs(candidate.whole(variable)) & candidate.joint.informed).any())
        size = candidate.steps[variable].size
        if block.size > 1:
            if source := self._fitted(variable, block):
                yield cost + (size > block.size), source
            return
        for element in range(size if size <= _MAX_BUNDLE else 0):
            source, unlikely = Source(variable, (element,)), cost + (size > 1) + element / 100
            if not candidate.inputs(source).any() or (size > 1 and candidate.inputs(source).sum() > 1):
                continue
            positive = candidate.is_positive(source)
            if block.support != "positive":
                yield unlikely + 3 * positive, source
            elif not positive:
                yield unlikely + 2 + 3 * (size > 1), replace(source, link="log")
            else:
                yield unlikely, source
                yield unlikely + 3, replace(source, link="precision")
                yield unlikely + 3, replace(source, link="variance")

    def alternatives(self, block: Block, source: Source) -> list[Source]:
        """Other forms of the same free variable, such as its exponential or a Deterministic of it."""
        own = self.candidate.own_inputs(source)
        others = (other for _, other in self.options[block.name] if other != source)
        return [other for other in others if np.array_equal(self.candidate.own_inputs(other), own)]

    def readings(self) -> list[Reading]:
        """Ways to share the free variables out among the parameters, each in its likeliest form.

        Slopes get their likeliest source alone: `rearrange_slopes` finds their order at once.
        """
        order = sorted(self.blocks, key=lambda b: (b.name not in self.pinned, b in self.slopes, b.size == 1))
        found = islice(self._extend(order, {}, 0), _MAX_COMBINATIONS)
        return [reading for _, reading in sorted(found, key=lambda pair: pair[0])]

    def _extend(self, blocks: list[Block], reading: Reading, cost: float) -> Iterator[tuple[float, Reading]]:
        if not blocks:
            yield cost, reading
            return
        block, distinct = blocks[0], {}
        for extra, source in self.options[block.name]:
            if block.name in self.pinned or self._is_free(source, reading):
                stranger = self._is_stranger(block, source, reading)
                distinct.setdefault(self.candidate.own_inputs(source).tobytes(), (stranger, extra, source))
        ranked = sorted(distinct.values(), key=lambda option: option[:2])
        for stranger, extra, source in ranked[: 1 if block in self.slopes else 4]:
            if stranger == ranked[0][0]:
                yield from self._extend(
                    blocks[1:], reading | {block.name: source}, cost + extra + 2 * stranger
                )

    def _is_free(self, source: Source, reading: Reading) -> bool:
        own = self.candidate.own_inputs(source)
        return not any((own & self.candidate.own_inputs(other)).any() for other in reading.values())

    def _is_stranger(self, block: Block, source: Source, reading: Reading) -> bool:
        """A hyperparameter's source that has no part in the effects that it should govern."""
        inputs = self.candidate.inputs(source)
        children = [reading[b.name] for b in self.blocks if block.name in b.parents and b.name in reading]
        unrelated = any(not (self.candidate.lineage(child) & inputs).any() for child in children)
        return unrelated or self.candidate.is_positive(source) != (
            block.support == "positive" and source.link != "log"
        )
