"""A reading says where each named parameter is in a student's model. Readings are guesses, which
the comparison of densities then confirms or not."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from grader.model.density import Density
from grader.model.function import Function
from grader.model.joint import Joint, jitter, typical_points
from grader.model.probes import Parameter
from grader.model.tape import Op, Tape
from grader.model.traced import joined

Link = Literal["identity", "log", "variance", "precision"]


@dataclass(frozen=True)
class Binding:
    variable: str
    elements: tuple[int, ...]
    link: Link = "identity"  # what the variable is of the parameter
    complete: bool = False  # it includes its mean and its scale, whatever the model's graph suggests


Alignment = dict[str, Binding]


class Candidate:
    """A model, with what is needed to guess at its variables."""

    def __init__(self, joint: Joint) -> None:
        self.joint, self.model = joint, joint.model
        self.steps = {variable.name: variable.steps for variable in self.model.variables}
        families: dict[str, list[np.ndarray]] = {}
        for name, steps in self.steps.items():
            if steps.size == 1 and (stem := name.rstrip("0123456789_[]")) != name:
                families.setdefault(stem, []).append(steps)
        # Intercepts made one by one in a loop.
        self.steps |= {
            stem: joined(parts)
            for stem, parts in families.items()
            if len(parts) > 1 and stem not in self.steps
        }
        # A search asks for these again and again.
        self.pattern, self.inputs = cache(self._pattern), cache(self._inputs)
        self.lineage, self.is_positive = cache(self._lineage), cache(self._is_positive)

    def whole(self, variable: str) -> Binding:
        return Binding(variable, tuple(range(self.steps[variable].size)))

    def _pattern(self, variable: str) -> np.ndarray:
        return Function(self.model.tape, self.steps[variable].ravel()).pattern()

    def _inputs(self, source: Binding) -> np.ndarray:
        return np.asarray(self.pattern(source.variable)[list(source.elements)].any(axis=0))

    def own_inputs(self, source: Binding) -> np.ndarray:
        """Without the hyperparameters that a non-centred vector is built from."""
        inputs = self.inputs(source)
        return (
            inputs & self._in_vectors
            if len(source.elements) > 1 and (inputs & self._in_vectors).any()
            else inputs
        )

    @cached_property
    def _in_vectors(self) -> np.ndarray:
        return np.array([prior.copies.size > 1 for prior in self.model.free_variables], bool)[
            self.model.owners
        ]

    def is_raw(self, variable: str) -> bool:
        """Whether it is a free variable that a Deterministic of its size restates, as `a` does `z`."""
        free = {prior.name for prior in self.model.free_variables}
        own, size = self.own_inputs(self.whole(variable)), self.steps[variable].size
        derived = (name for name, steps in self.steps.items() if name not in free and steps.size == size)
        return variable in free and any(
            np.array_equal(self.own_inputs(self.whole(name)), own) for name in derived
        )

    def _lineage(self, source: Binding) -> np.ndarray:
        """The inputs that a source is made of, and those in their priors."""
        inputs, joint = self.inputs(source), self.joint
        return inputs | joint.prior_pattern[
            joint.prior_pattern[:, inputs].any(axis=1) & self._priors_of(inputs)
        ].any(axis=0)

    def _priors_of(self, inputs: np.ndarray) -> np.ndarray:
        own = self.joint.own_terms
        return np.asarray(own[:, inputs].any(axis=1) | ~own.any(axis=1))

    @cached_property
    def in_likelihood(self) -> np.ndarray:
        return self.joint.likelihood.used_inputs()

    @cached_property
    def _wide_points(self) -> np.ndarray:
        return typical_points(self.model, jitter(24, self.model.tape.inputs, 6))

    def _is_positive(self, source: Binding) -> bool:
        steps = self.steps[source.variable].ravel()[list(source.elements)]
        return not (Function(self.model.tape, steps)(self._wide_points) < 0).any()

    def used_elements(self, variable: str, count: int) -> Binding:
        """Of a vector that is too long, the elements that the data uses, such as 60 of 61 districts."""
        pattern = self.pattern(variable)
        unused = ~(pattern & (pattern.sum(axis=0) == 1) & self.in_likelihood).any(axis=1)
        return Binding(variable, tuple(np.sort(np.argsort(unused, kind="stable")[:count]).tolist()))

    def named_steps(
        self, parameters: list[Parameter], alignment: Alignment
    ) -> tuple[Tape, dict[str, np.ndarray]]:
        tape, named = self.model.tape, {}
        for parameter in parameters:
            source = alignment[parameter.name]
            tape, named[parameter.name] = _unlinked(
                tape, self.steps[source.variable].ravel()[list(source.elements)], source.link
            )
        for parameter in parameters:
            # A scale or a mean that reaches the data by another way belongs to the effects.
            for parent, op in ((parameter.scale, Op.MULTIPLY), (parameter.centre, Op.ADD)):
                if parent in alignment and self._stands_beside(alignment[parent], alignment[parameter.name]):
                    tape, named[parameter.name] = tape.append(op, named[parameter.name], named[parent])
        return tape, named

    def _stands_beside(self, parent: Binding, effects: Binding) -> bool:
        inputs = self.inputs(parent)
        return not effects.complete and bool(
            (inputs & self.in_likelihood).any() and not (inputs & self.lineage(effects)).any()
        )

    def density(self, parameters: list[Parameter], alignment: Alignment) -> Density:
        tape, named = self.named_steps(parameters, alignment)
        return Density(self.joint, tape, joined(list(named.values())))


def _unlinked(tape: Tape, steps: np.ndarray, link: Link) -> tuple[Tape, np.ndarray]:
    if link == "identity":
        return tape, steps
    if link == "log":
        return tape.append(Op.EXP, steps)
    tape, root = tape.append(Op.SQRT, steps)
    return tape.append(Op.DIVIDE, root, steps) if link == "precision" else (tape, root)


def reordered(source: Binding, order: np.ndarray) -> Binding:
    return replace(source, elements=tuple(np.array(source.elements)[order].tolist()))
