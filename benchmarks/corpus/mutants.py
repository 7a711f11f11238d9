"""Wrong models: a spec with one mistake, and the terms that a right diagnosis may name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from benchmarks.corpus.specs import PRED, SMALL, Parameter, Spec, slope

_OTHER_FAMILIES = {
    "Normal": ("Laplace", "StudentT", "Logistic"),
    "Cauchy": ("Normal", "StudentT"),
    "StudentT": ("Normal", "Cauchy"),
    "Exponential": ("HalfNormal", "HalfCauchy"),
    "HalfNormal": ("Exponential", "HalfCauchy"),
    "HalfCauchy": ("Exponential", "HalfNormal"),
}


@dataclass(frozen=True)
class Mutant:
    spec: Spec
    kind: str
    terms: tuple[str, ...]


def mutants(spec: Spec) -> Iterator[Mutant]:
    if spec.open:
        yield from _wrong_predictors(spec)
        return
    for parameter in spec.parameters:
        yield from _wrong_priors(spec, parameter)
        name = parameter.name
        if parameter.in_linear_model and sum(p.in_linear_model for p in spec.parameters) > 1:
            yield Mutant(spec.with_parameter(name, predictor="0"), "term", (f"term:{name}",))
        if parameter.predictor not in (None, "1"):
            yield Mutant(
                spec.with_parameter(name, predictor=f"(1 - {parameter.predictor})"), "term", (f"term:{name}",)
            )
        if parameter.index and parameter.ordered_levels:
            yield Mutant(
                spec.with_parameter(name, index=f"(({parameter.index} + 1) % 4)"), "index", (f"index:{name}",)
            )
        if parameter.index and "arange" not in parameter.index and spec.exercise != "W2":
            # With one cluster per row, a shifted index would only relabel them.
            shifted = f"np.roll(np.asarray({parameter.index}), 1)"
            yield Mutant(spec.with_parameter(name, index=shifted), "index", (f"index:{name}",))
    if spec.likelihood not in ("None", "Normal", "UnitNormal", "UnitStudentT"):
        yield Mutant(replace(spec, link="other"), "link", ("link",))
    for first, second in combinations([p for p in spec.parameters if p.predictor], 2):
        if (first.family, first.scale) == (second.family, second.scale):
            swapped = spec.with_parameter(first.name, predictor=second.predictor)
            swapped = swapped.with_parameter(second.name, predictor=first.predictor)
            yield Mutant(swapped, "swap", (f"term:{first.name}", f"term:{second.name}"))


def _wrong_priors(spec: Spec, parameter: Parameter) -> Iterator[Mutant]:
    name, term = parameter.name, (f"prior:{parameter.name}",)
    for family in _OTHER_FAMILIES[parameter.family]:
        yield Mutant(spec.with_parameter(name, family=family, degrees=30), "family", term)
    for factor in (0.95, 1.05):
        if not isinstance(parameter.scale, str):
            yield Mutant(spec.with_parameter(name, scale=parameter.scale * factor), "constant", term)
        if parameter.location and not isinstance(parameter.location, str):
            yield Mutant(spec.with_parameter(name, location=parameter.location * factor), "constant", term)
        if parameter.family == "StudentT":
            yield Mutant(spec.with_parameter(name, degrees=2 * factor), "constant", term)


def _wrong_predictors(spec: Spec) -> Iterator[Mutant]:
    """An open model's priors are free, so its mistakes are in its predictors."""
    slopes = [parameter for parameter in spec.parameters if parameter.predictor]
    if slopes:
        yield Mutant(replace(spec, parameters=spec.parameters[:-1]), "structure", ("structure",))
    if len(slopes) < 3:
        used = [parameter.predictor for parameter in slopes]
        extra = next(each for each in (PRED, SMALL, f"({PRED} & {SMALL})") if each not in used)
        yield Mutant(
            replace(spec, parameters=spec.parameters + slope("b_extra", extra, 1.5)),
            "structure",
            ("structure",),
        )
