"""The verdict on a model: the same as a reference, different in these terms, or undecided."""

from dataclasses import dataclass, field, replace

import numpy as np

from grader.compare.alignment import Candidate
from grader.compare.comparison import changes_differ
from grader.compare.differences import IGNORES_DATA, Difference, listing
from grader.compare.likelihoods import extra_parameters, likelihood_fault
from grader.compare.matching import Match, Matcher
from grader.compare.priors import prior_fault
from grader.course.key import KnownMistake, ModelKey, Reference
from grader.course.rubric import Model
from grader.model.density import CannotIntegrate
from grader.model.joint import Joint
from grader.model.traced import TracedModel
from grader.results.exercise import Verdict


@dataclass
class Finding:
    verdict: Verdict
    matcher: Matcher  # against the reference that matched, or else the solution's
    match: Match | None
    faults: list[Difference] = field(default_factory=list)

    @property
    def reference(self) -> Reference:
        return self.matcher.reference


def examine(model: TracedModel, redrawn_model: TracedModel | None, spec: Model, key: ModelKey) -> Finding:
    """`twin` is the model on the redrawn outcomes, if the exercise has data."""
    candidate = Candidate(Joint(model, redrawn_model))
    promised = set(spec.parameters if spec.required is None else spec.required)
    findings = []
    for reference in key.references:
        matcher = Matcher(candidate, reference, reference.probe_values[0], promised)
        # An open model is sampled anyway if it is none of these, so only close calls are searched.
        hopeless = (
            spec.open and sum(parameter.size for parameter in reference.parameters) != model.tape.inputs
        )
        finding = Finding("differs", matcher, None if hopeless else matcher.best())
        if finding.match and finding.match.same:
            if redrawn_model is None or _same_on_other_data(
                Candidate(Joint(redrawn_model, model)), finding, promised
            ):
                return replace(finding, verdict="same")
            finding.faults = [_DEPENDS_ON_OUTCOMES]
        findings.append(finding)

    finding, joint = findings[0], candidate.joint
    if redrawn_model and not joint.responds(*joint.data_variables):
        finding.faults = [IGNORES_DATA]
    elif spec.open:
        finding.faults = []
    elif not finding.faults:
        _diagnose(finding, key.mistakes)
    return finding


_DEPENDS_ON_OUTCOMES = Difference(
    "data",
    "The model matches the statement on these outcomes, but not when `data` holds others.",
    "Use every row, and take nothing but `observed` from the outcomes.",
)


def _same_on_other_data(redrawn_model: Candidate, finding: Finding, promised: set[str]) -> bool:
    assert finding.match
    matcher = Matcher(redrawn_model, finding.reference, finding.reference.probe_values[1], promised)
    match = matcher.best(first=finding.match.alignment)
    return bool(match and match.same)


def _diagnose(finding: Finding, mistakes: list[KnownMistake]) -> None:
    matcher, match = finding.matcher, finding.match
    if match is None or match.constrained:
        finding.faults = [_missing_parameter(matcher, match)]
        return
    assert match.density
    comparison = match.comparison
    if comparison is None:
        if _has_shared_extra(matcher, match):
            finding.faults = [extra_parameters(matcher, match, "prior")]
        else:
            finding.verdict = "undecided"
        return
    try:
        faults = [likelihood_fault(matcher, match)] if comparison.likelihood_differs else []
    except CannotIntegrate:
        faults = [extra_parameters(matcher, match, "likelihood")]
    faults += [prior_fault(matcher, match, name) for name in comparison.priors]
    if not faults:
        finding.verdict, faults = "undecided", []
    elif len(matcher.guesser.pinned) < len(match.alignment):
        faults.append(_names(matcher))
    for mistake in mistakes if faults else ():
        found, known = comparison.near.prior + comparison.near.likelihood, mistake.prior + mistake.likelihood
        if not changes_differ(found, known, found[0], known[0]).any():
            faults[0] = replace(faults[0], hint=mistake.hint, label=mistake.hint)
    finding.faults = faults


def _has_shared_extra(matcher: Matcher, match: Match) -> bool:
    """An extra scalar that is no part of a named one ties together what the statement keeps apart."""
    assert match.density
    model, density, probes = matcher.candidate.model, match.density, matcher.probes
    in_scalars = np.zeros(model.tape.inputs, bool)
    for parameter in probes.parameters:
        if parameter.size == 1:
            in_scalars |= matcher.candidate.lineage(match.alignment[parameter.name])
    return any(
        model.free_variables[model.owners[i]].copies.size == 1 and not in_scalars[i]
        for i in density.auxiliary
    )


def _names(matcher: Matcher) -> Difference:
    found = listing([variable.name for variable in matcher.candidate.model.variables])
    wanted = listing([parameter.name for parameter in matcher.probes.parameters])
    message = f"The model's variables are {found}; the statement's names are {wanted}."
    return Difference(
        "names", message, "With the statement's names, the diagnosis is surer.", label="Other names"
    )


def _missing_parameter(matcher: Matcher, match: Match | None) -> Difference:
    parameters, steps, guesser = matcher.probes.parameters, matcher.candidate.steps, matcher.guesser
    absent = [parameter for parameter in parameters if parameter.name not in guesser.pinned]
    for parameter in absent:
        if parameter.name in steps and (parameter.size > 1 or len(absent) == 1):
            message = (
                f"{parameter.name} has {steps[parameter.name].size:,} elements, "
                f"where the statement has {parameter.size:,}."
            )
            hint = (
                "Give it one element for each cluster or level."
                if parameter.size > 1
                else "It is a single number."
            )
            return Difference(f"index:{parameter.name}", message, hint, variable=parameter.name)
    if match and match.constrained and not absent:
        message = (
            f"{match.constrained} is fixed or tied to other parameters, where the statement gives it a prior."
        )
        return Difference(f"prior:{match.constrained}", message, variable=match.constrained)
    names = _names(matcher).message
    children = [parameter.name for parameter in parameters if absent[0].name in parameter.parents]
    if children and children[0] in guesser.pinned:
        hint = (
            f"The hyperprior is forgotten: the prior of {children[0]} needs {absent[0].name} as a parameter."
        )
        return Difference(
            f"prior:{absent[0].name}", f"The model has no {absent[0].name}. {names}", hint, label=hint
        )
    lacking = f"The model has nothing that could be {listing([parameter.name for parameter in absent])}."
    term = f"term:{absent[0].name}" if guesser.pinned else "names"
    return Difference(
        term, f"{lacking} {names}", "Name each as a variable or a pm.Deterministic.", label=lacking
    )
