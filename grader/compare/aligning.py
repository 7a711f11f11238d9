"""Guesses at which of a model's variables is each of the statement's parameters, the likeliest first.

A guess is never a finding: the densities confirm it or not.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import permutations

import numpy as np

from grader.compare.candidate import Alignment, Binding, Candidate, Scale
from grader.model.parameters import Parameter, parents_first
from grader.model.tape import Op

_MAX_ALIGNMENTS = 48  # four scales in any order, with two vectors of one length
_MAX_BUNDLE = 12  # scalars kept in one vector
_MAX_JOINED = 4  # variables that stand for one parameter together, unless their names are numbered
_SYNONYMS = {
    "alpha": "a", "intercepts": "a", "intercept": "a", "beta": "b", "slope": "b", "gamma": "g",
    "stds": "sigma", "sd": "sigma", "corr": "rho", "mu": "abar", "mean": "bar",
}  # fmt: skip
# How unlikely a guess is. The distance between two names is at most about 1.
_SLIGHTLY, _SOMEWHAT, _VERY = 0.1, 1.0, 3.0
_STATED_NAME, _ALIKE, _MISSING = -0.6, 0.35, 2.6

# How badly a variable's part in the linear model fits the parameter's, from 0 to 1. Infinite rules it out.
Evidence = Callable[[Parameter, Binding], float]


@dataclass(frozen=True)
class Guess:
    cost: float
    alignment: Alignment


def spelling(name: str) -> str:
    """A name without what does not tell names apart: case, underscores, script, a model's prefix."""
    name = re.sub("[\u0304\u0305]", "bar", unicodedata.normalize("NFKD", name.rpartition("::")[2]))
    greek = (
        unicodedata.name(c).split()[-1] if "\u0391" <= c <= "\u03c9" and c.isalpha() else c for c in name
    )
    return re.sub(r"[\W_]", "", "".join(greek).lower())


@cache
def distance(wanted: str, found: str) -> float:
    plain = re.sub("|".join(_SYNONYMS), lambda match: _SYNONYMS[match[0]], spelling(found))
    wanted = spelling(wanted)
    return 1 - SequenceMatcher(None, wanted, plain).ratio() + 0.2 * (not plain.startswith(wanted))


class Aligner:
    """`promised` are the names that the statement gives."""

    def __init__(self, candidate: Candidate, parameters: list[Parameter], promised: set[str]) -> None:
        self.candidate, self.parameters = candidate, parameters
        self.namesakes: dict[str, str] = {}  # the variables that have the statement's names
        self.by_name: Alignment = {}  # those of them that have the statement's size too
        for each in (each for each in parameters if each.name in promised):
            names = [name for name in candidate.named if spelling(name) == spelling(each.name)]
            for name in sorted(names, key=lambda name: name != each.name)[:1]:
                self.namesakes[each.name] = name
                if binding := self._fitted(candidate.whole(name), each):
                    self.by_name[each.name] = binding
        parents = {parent for each in parameters for parent in each.parents}
        self.slopes = [
            each
            for each in parameters
            if each.size == 1 and each.support == "real" and each.name not in parents
        ]
        self._apart = cache(self._are_apart)
        self._options: dict[str, list[tuple[float, Binding]]] = {}

    def complete(self) -> Iterator[Alignment]:
        """Alignments of every parameter that take the statement's names at their word.

        Slopes get their likeliest variable alone, since the likelihood shows their order at once.
        """
        if len(self.by_name) == len(self.parameters):
            yield dict(self.by_name)
        else:
            yield from (guess.alignment for guess in self._search(None))

    def by_role(self, evidence: Evidence) -> list[Guess]:
        """Alignments that may overrule a name, leave a parameter out, or take one of the wrong size."""
        return self._search(evidence)

    def forms(self, parameter: Parameter, alignment: Alignment) -> list[Binding]:
        """Other forms of the same free variable, such as its exponential or an expression made from it."""
        candidate, binding = self.candidate, alignment[parameter.name]
        left = ~candidate.taken({name: each for name, each in alignment.items() if name in parameter.parents})
        own = candidate.own_inputs(binding) & left
        others = [other for _, other in self.options(parameter)]
        for name in candidate.variables.keys() - candidate.named.keys():
            other = self._fitted(candidate.whole(name), parameter, len(binding.elements))
            others += [other] if other else []
        others.sort(key=lambda other: _place(other.variables[0]))
        return [
            other
            for other in others
            if len(other.elements) == len(binding.elements)
            and other != binding
            and np.array_equal(candidate.own_inputs(other) & left, own)
        ]

    def other_name(self, name: str, alignment: Alignment) -> str:
        """The student's own name for a parameter, if they gave it one and it is not the statement's."""
        binding = alignment.get(name)
        if binding is None or binding.variables[0] not in self.candidate.named or len(binding.variables) > 1:
            return ""
        own = self.candidate.name_of(binding)
        parameter = next(each for each in self.parameters if each.name == name)
        computed = binding.scale != "identity" or any(
            op == Op.MULTIPLY for _, op in self.candidate.taken_in(parameter, alignment)
        )
        return "" if computed or spelling(own) == spelling(name) else own

    def swaps_slopes(self, alignment: Alignment, slopes: set[str]) -> bool:
        """Whether a slope that has the statement's name is taken for another slope that has one too."""
        named = [name for name in slopes if name in self.by_name]
        return any(
            name != other
            and name in alignment
            and (self.candidate.inputs(alignment[name]) == self.candidate.inputs(self.by_name[other])).all()
            for name in named
            for other in named
        )

    def options(self, parameter: Parameter) -> list[tuple[float, Binding]]:
        """Each named variable that could be the parameter, with how unlikely that is."""
        if parameter.name not in self._options:
            found = [option for name in self.candidate.named for option in self._from(name, parameter)]
            if parameter.size > 1 and parameter.name not in self.by_name:
                found += [*self._joined(parameter), *self._correlated(parameter)]
            found += [
                (cost + _SLIGHTLY, turned)
                for cost, each in found
                if (turned := self._turned(each, parameter))
            ]
            self._options[parameter.name] = sorted(found, key=lambda option: option[0])
        return self._options[parameter.name]

    def _fitted(self, whole: Binding, parameter: Parameter, size: int | None = None) -> Binding | None:
        """The variable as the parameter, if it has the right size once its unused slots are left out."""
        candidate, size, length = self.candidate, size or parameter.size, len(whole.elements)
        if length == size:
            shape = candidate.variables[whole.variables[0]].steps.shape
            transposed = len(shape) == 2 and shape == parameter.shape[::-1] != parameter.shape
            return whole.reordered(np.arange(size).reshape(shape).T.ravel()) if transposed else whole
        # One value for each row of the data is not a vector of effects.
        if 1 < size < length <= candidate.inputs(whole).sum():
            used = candidate.used_elements(whole)
            if used.sum() <= size:
                return whole.reordered(np.sort(np.argsort(~used, kind="stable")[:size]))
        return None

    def _turned(self, binding: Binding, parameter: Parameter) -> Binding | None:
        """A table's elements column by column, where the order of the levels matters."""
        shape = self.candidate.variables[binding.variables[0]].steps.shape
        if len(shape) == 2 and min(shape) > 1 and not parameter.clusters and np.prod(shape) == parameter.size:
            return binding.reordered(np.arange(parameter.size).reshape(shape).T.ravel())
        return None

    def _from(self, name: str, parameter: Parameter) -> Iterator[tuple[float, Binding]]:
        candidate, whole = self.candidate, self.candidate.whole(name)
        steps, is_namesake = candidate.named[name].steps, self.namesakes.get(parameter.name) == name
        cost = (
            _STATED_NAME
            if is_namesake
            else distance(parameter.name, name) + _SOMEWHAT * candidate.is_raw(name)
        )
        fitted = self._fitted(whole, parameter)
        parts = [fitted] if fitted else []
        if not fitted and parameter.size == 1 and steps.size <= _MAX_BUNDLE:
            parts = [whole.reordered(np.array([element])) for element in range(steps.size)]
        elif not fitted and steps.ndim == 2:
            parts = self._columns(name, parameter)
        for part in parts:
            if not (is_namesake and fitted) and not candidate.inputs(part).any():
                continue
            extra = 0 if fitted else _SOMEWHAT - min(cost, 0)
            scales = self._scales(part, parameter)
            yield from ((cost + extra + odd, replace(part, scale=scale)) for odd, scale in scales)
        if not fitted and (is_namesake or 1 < steps.size <= candidate.inputs(whole).sum()):
            # Only `by_role` takes this. A mean or a scale is more often a whole vector than one element.
            yield cost + _SOMEWHAT - _SLIGHTLY * (parameter not in self.slopes), whole

    def _columns(self, name: str, parameter: Parameter) -> list[Binding]:
        """The columns or rows of a table that have the parameter's size."""
        steps, whole = self.candidate.variables[name].steps, self.candidate.whole(name)
        table = np.arange(steps.size).reshape(steps.shape)
        lines = [line for each in (table, table.T) if len(each) <= _MAX_JOINED for line in each]
        return [part for line in lines if (part := self._fitted(whole.reordered(line), parameter))]

    def _correlated(self, parameter: Parameter) -> Iterator[tuple[float, Binding]]:
        """What the student computes for effects whose scale is a matrix, which no raw score can stand for."""
        candidate = self.candidate
        if parameter.scale or len(set(parameter.parents) - {parameter.centre}) < 2:
            return
        found = []
        free = {each.name for each in candidate.model.free_variables}
        for name in sorted([name for name in candidate.variables if name not in free], key=_place):
            steps = candidate.variables[name].steps
            whole = (
                self._fitted(candidate.whole(name), parameter) if steps.size < 1.5 * parameter.size else None
            )
            found += [whole] if whole else self._columns(name, parameter) if steps.ndim == 2 else []
        # The effects take in more than the steps on the way to them do, such as the means.
        found = [each for each in found if candidate.own_inputs(each).sum() >= parameter.size]
        distinct = {candidate.steps(each).tobytes(): each for each in reversed(found)}
        fullest = sorted(distinct.values(), key=lambda each: -candidate.inputs(each).sum())[:_MAX_JOINED]
        yield from ((_SOMEWHAT + _SLIGHTLY * place, each) for place, each in enumerate(fullest))

    def _scales(self, binding: Binding, parameter: Parameter) -> list[tuple[float, Scale]]:
        positive = self.candidate.is_positive(binding)
        if parameter.support in ("real", "bounded") and not positive:
            return [
                (
                    _VERY * (self.candidate.is_correlation(binding) != (parameter.support == "bounded")),
                    "identity",
                )
            ]
        if parameter.support != "positive":
            return [(_SOMEWHAT * (positive and parameter.support in ("real", "bounded")), "identity")]
        if positive:
            return [(0, "identity"), (_VERY, "precision"), (_VERY, "variance")]
        return [(_SOMEWHAT, "identity"), (_VERY, "log")]

    def _joined(self, parameter: Parameter) -> Iterator[tuple[float, Binding]]:
        """A vector or a table whose parts the student made one by one."""
        candidate = self.candidate
        for stem, names in self._numbered.items():
            if binding := self._fitted(candidate.whole(*names), parameter):
                yield distance(parameter.name, stem), binding
        count = parameter.shape[-1]
        parts = [
            name
            for name, variable in candidate.named.items()
            if variable.steps.size * count == parameter.size
            and name not in self.namesakes.values()
            and not candidate.is_raw(name)
            and candidate.is_positive(candidate.whole(name)) == (parameter.support == "positive")
        ]
        if count <= _MAX_JOINED and len(parts) <= _MAX_JOINED + 2:
            for order in permutations(parts, count):
                across = np.arange(parameter.size).reshape(count, -1).T.ravel()
                cost = np.mean([distance(parameter.name, name) for name in order])
                yield _SOMEWHAT + float(cost), candidate.whole(*order).reordered(across)

    @cached_property
    def _numbered(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for name, variable in self.candidate.named.items():
            if variable.steps.size == 1 and (stem := name.rstrip("0123456789_[]")) != name:
                stems.setdefault(stem, []).append(name)
        return {stem: names for stem, names in stems.items() if len(names) > 1}

    def _search(self, evidence: Evidence | None) -> list[Guess]:
        """Extends the likeliest partial alignments by one parameter at a time, children before parents."""
        order = parents_first(self.parameters)[::-1]
        order.sort(key=lambda each: (not evidence and each.name not in self.by_name, each in self.slopes))
        guesses = [Guess(0, {})]
        for parameter in order:
            longer = [each for guess in guesses for each in self._extended(guess, parameter, evidence)]
            guesses = sorted(longer, key=lambda guess: guess.cost)[:_MAX_ALIGNMENTS]
        return guesses

    def _extended(self, guess: Guess, parameter: Parameter, evidence: Evidence | None) -> Iterator[Guess]:
        if not evidence and parameter.name in self.by_name:
            yield Guess(guess.cost, guess.alignment | {parameter.name: self.by_name[parameter.name]})
            return
        best: dict[bytes, Guess] = {}  # the likeliest form of each free variable
        for cost, binding in self.options(parameter):
            if not evidence and len(binding.elements) != parameter.size:
                continue
            if not self._is_free(binding, parameter, guess.alignment):
                continue
            cost += self._misfit(parameter, binding, guess.alignment, lenient=not evidence)
            if evidence and np.isfinite(cost):
                misfit = 1.2 * evidence(parameter, binding)
                cost += min(misfit, _VERY) if self.is_alike(parameter, binding) else misfit
            if np.isfinite(cost):
                # The elements of a table can share their inputs, as a correlation matrix's do.
                inputs = self.candidate.own_inputs(binding).sum()
                sharing = len(binding.variables) > 1 or inputs >= 2 * parameter.size
                key = self.candidate.own_inputs(binding).tobytes() + repr(binding).encode() * bool(sharing)
                if key not in best or guess.cost + cost < best[key].cost:
                    best[key] = Guess(guess.cost + cost, guess.alignment | {parameter.name: binding})
        ranked = sorted(best.values(), key=lambda each: each.cost)
        yield from ranked[: 1 if parameter in self.slopes and not evidence else 4]
        if evidence:
            yield Guess(guess.cost + _MISSING, guess.alignment)

    def _is_free(self, binding: Binding, parameter: Parameter, alignment: Alignment) -> bool:
        """Whether the model has inputs enough to set this variable apart from those already taken."""
        return all(self._apart(parameter.name, binding, name, other) for name, other in alignment.items())

    def _are_apart(self, first: str, one: Binding, second: str, other: Binding) -> bool:
        candidate = self.candidate
        inputs = candidate.inputs(one), candidate.inputs(other)
        if not (inputs[0] & inputs[1]).any():
            return True
        determined = {each.name: len(each.determined) for each in self.parameters}
        sizes = len(one.elements) - determined[first], len(other.elements) - determined[second]
        needed = sum(min(size, each.sum()) for size, each in zip(sizes, inputs, strict=True))
        own = candidate.own_inputs(one)
        restated = (
            min(sizes) > 1 and own.sum() < sum(sizes) and np.array_equal(own, candidate.own_inputs(other))
        )
        overlap = np.intersect1d(candidate.steps(one), candidate.steps(other)).size
        # Effects that are tied to their own mean are wrong, but that mean is not missing.
        is_parent = any(each.name == second and first in each.parents for each in self.parameters)
        is_scalar = candidate.variables[one.variables[0]].steps.size == 1
        tied = (inputs[0] | inputs[1]).sum() < needed and not (is_parent and is_scalar and sizes[1] > 1)
        one_of_them = sizes[0] == 1 < sizes[1] and not (inputs[0] & ~candidate.own_inputs(other)).any()
        return not (restated or overlap or tied or (one_of_them and not is_scalar))

    def _misfit(self, parameter: Parameter, binding: Binding, alignment: Alignment, lenient: bool) -> float:
        """How badly a variable's place in the model's graph fits the parameter's. Infinite rules it out."""
        candidate = self.candidate
        inputs = candidate.inputs(binding)
        alike = lenient or self.is_alike(parameter, binding)
        children = [each for each in self.parameters if parameter.name in each.parents]
        above = any(
            (self._sets(parameter, child, alignment[child.name], lenient) & inputs).any()
            for child in children
            if child.name in alignment
        )
        if len(binding.elements) != parameter.size and parameter.size == 1 and not (alike or above):
            return np.inf
        if above or not candidate.joint.data_variables:
            return 0
        if not (inputs & candidate.joint.informed).any():
            return _SOMEWHAT if alike or self._may_be_meant(parameter, binding) else np.inf
        direct = (inputs & candidate.in_likelihood).any()
        if not children:
            return 0 if direct else _VERY if alike else np.inf
        # A mean or a scale may be applied to its effects only in the linear model.
        if (
            direct
            and candidate.is_positive(binding) == (parameter.support == "positive")
            and binding.scale == "identity"
        ):
            return _SOMEWHAT / 2
        return _SOMEWHAT * 1.5 if alike else np.inf

    def _may_be_meant(self, parameter: Parameter, binding: Binding) -> bool:
        """Whether a variable that is declared and never used could have been meant as the parameter."""
        name = binding.variables[0]
        if len(binding.elements) < self.candidate.variables[name].steps.size:
            return parameter in self.slopes or parameter.size > 1
        if self.candidate.is_positive(binding):
            return parameter.support == "positive"
        return parameter.support != "positive" and (
            parameter.size > 1 or distance(parameter.name, name) < _SOMEWHAT
        )

    def _sets(self, parameter: Parameter, child: Parameter, binding: Binding, lenient: bool) -> np.ndarray:
        """The inputs that have the parameter's role in the prior of the student's `child`."""
        for role in () if lenient else ("centre", "scale"):
            if getattr(child, role) == parameter.name:
                return self.candidate.roles(binding)[role]
        return self.candidate.lineage(binding)

    def is_alike(self, parameter: Parameter, binding: Binding) -> bool:
        name = binding.variables[0]
        is_centre = any(each.centre == parameter.name for each in self.parameters)
        called_a_mean = is_centre and re.search("mean|bar|^mu", spelling(name))
        return (
            bool(self.namesakes.get(parameter.name) == name or called_a_mean)
            or distance(parameter.name, name) < _ALIKE
        )


def _place(name: str) -> int:
    """Named variables come first, and then expressions in the order in which they were computed."""
    return int(name[1:]) + 1 if re.fullmatch(r"#\d+", name) else 0
