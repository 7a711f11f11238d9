"""The verdict on a model: the same as a reference, different in these ways, or undecided."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import numpy as np

from grader.compare.aligned import AlignedModel
from grader.compare.candidate import Alignment, Candidate
from grader.compare.data_view import DataView
from grader.compare.differences import DraftDifference, Locate
from grader.compare.equivalence import Comparison, Match, Matcher
from grader.compare.maths_lines import SideBySide
from grader.compare.probes import changes_differ
from grader.compare.reading import Reading
from grader.compare.searching import Search
from grader.compare.statement import Statement
from grader.course.key import KnownMistake, ModelKey, Reference
from grader.course.rubric import Model
from grader.course.stated import marked
from grader.model.budget import OverBudget, limited_work
from grader.model.joint import Joint
from grader.model.marginal import marginalised
from grader.model.traced import TracedModel
from grader.phrases import listing
from grader.results.exercise import Verdict
from grader.results.readings import MathsLine

_SMALL_TAPE = 20_000  # steps


@dataclass
class Finding:
    verdict: Verdict
    matcher: Matcher  # against the reference that matched, or else the solution's
    match: Match | None  # under an alignment of every parameter, if there is one
    alignment: Alignment
    differences: list[DraftDifference] = field(default_factory=list)
    reading: Reading | None = None
    ignores_data: bool = False

    @property
    def reference(self) -> Reference:
        return self.matcher.reference

    @property
    def candidate(self) -> Candidate:
        return self.matcher.candidate

    @property
    def aligned(self) -> AlignedModel:
        return AlignedModel(self.candidate, self.reference.parameters, self.alignment)

    @property
    def notes(self) -> list[str]:
        """What the student may like to know, though it costs nothing."""
        required = self.matcher.spec.required
        names = [each.name for each in self.reference.parameters if required is None or each.name in required]
        pairs = [
            f"your {own} is {name}"
            for name in names
            if (own := self.matcher.aligner.other_name(name, self.alignment))
        ]
        notes = [f"The statement has other names: {listing(pairs)}."] if pairs else []
        recoded = [
            each for each in (self.reading.likelihoods if self.reading else ()) if each.likelihood.recoded
        ]
        if any(each.likelihood.family == "Binomial" and not each.likelihood.by_hand for each in recoded):
            notes.append(
                "The model observes the failures, where the statement has the successes. That is a recoding."
            )
        return notes

    def lines(self, differences: list[DraftDifference], locate: Locate) -> list[MathsLine]:
        with _if_affordable():
            return SideBySide(self.reading, differences, locate).lines() if self.reading else []
        return []


def examine(
    model: TracedModel, redrawn_model: TracedModel | None, spec: Model, key: ModelKey, data: DataView
) -> Finding:
    """`redrawn_model` is the model on the redrawn outcomes, if the exercise has data.

    Raises OverBudget or CannotEnumerate for a model that is beyond the grader.
    """
    with limited_work():
        model, redrawn_model = marginalised(model), redrawn_model and marginalised(redrawn_model)
        candidate, findings = Candidate(Joint(model, redrawn_model)), []
        for reference in key.references:
            matcher = Matcher(candidate, reference, spec)
            # An open model that is none of these is read anyway, so only close calls are searched.
            size = sum(each.free.sum() for each in reference.parameters)
            match = (
                None
                if spec.open and size != model.tape.inputs
                else matcher.best(thorough=spec.open or reference.stated is None)
            )
            findings.append(Finding("differs", matcher, match, match.alignment if match else {}))
            if _is_same(findings[-1], redrawn_model):
                return replace(findings[-1], verdict="same")
    finding = findings[0]
    _read(finding, data)
    if not (finding.match and finding.match.same) and _deserves_a_search(finding):
        with limited_work():
            match = finding.matcher.best()
        if match and (match.same or (finding.reading and finding.reading.unread)):
            finding.match, finding.alignment = match, match.alignment
            if not match.same:
                _read(finding, data)  # the search may have found an alignment that leaves less unread
    if _is_same(finding, redrawn_model):
        return replace(finding, verdict="same", reading=None, differences=[])
    joint = candidate.joint
    finding.ignores_data = redrawn_model is not None and not joint.responds(*joint.data_variables)
    _conclude(finding, data)
    if finding.match and finding.match.comparison and finding.differences:
        finding.differences[0] = _with_known_hint(
            finding.differences[0], finding.match.comparison, key.mistakes
        )
    return finding


def _deserves_a_search(finding: Finding) -> bool:
    """Whether to try every alignment before the model is called wrong.

    A large model is spared that only if its reading has settled every part of it.
    """
    reading = finding.reading
    if finding.matcher.spec.open or finding.reference.stated is None:
        return False  # it has had that search
    small = finding.candidate.model.tape.codes.size < _SMALL_TAPE
    return small or reading is None or bool(reading.unread or reading.unexplained or not reading.likelihoods)


def _is_same(finding: Finding, redrawn_model: TracedModel | None) -> bool:
    """Whether the model matches on the real outcomes, and then on the redrawn ones as well."""
    if not (finding.match and finding.match.same) or redrawn_model is None:
        return bool(finding.match and finding.match.same)
    with limited_work():
        candidate = Candidate(Joint(redrawn_model, finding.candidate.model))
        matcher = Matcher(candidate, finding.reference, finding.matcher.spec, redrawn=True)
        match = matcher.best(finding.alignment)
    return bool(match and match.same)


@contextmanager
def _if_affordable() -> Iterator[None]:
    """A verdict stands, even if reading the model is too much work."""
    with suppress(OverBudget), limited_work(), np.errstate(all="ignore"):
        yield


@_if_affordable()
def _read(finding: Finding, data: DataView) -> None:
    """Lists the differences under the best alignment, and tests that alignment if it has every parameter."""
    matcher, stated = finding.matcher, finding.reference.stated
    if stated is None:
        return
    first = finding.match.alignment if finding.match and not matcher.spec.open else None
    reading = Search(Statement(matcher, stated, data)).best(first)
    finding.reading, finding.alignment, finding.differences = (
        reading,
        reading.alignment,
        list(reading.differences),
    )
    if matcher.spec.open or not reading.complete or reading.extra:
        finding.match = None
    elif not finding.match or finding.match.alignment != reading.alignment:
        finding.match = matcher.match(reading.alignment)
        finding.alignment = finding.match.alignment


def _conclude(finding: Finding, data: DataView) -> None:
    """Squares the list of differences with what the densities showed, and never fills a gap with a guess."""
    reading, comparison = finding.reading, finding.match.comparison if finding.match else None
    outcome = reading.outcome if reading else "".join(data.outcomes[:1])
    line = next((each.line for each in finding.candidate.joint.data_variables), None)
    if comparison and not comparison.prior_differs and not comparison.unsure and reading:
        discrete = {each.name for each in finding.candidate.model.summed_out}
        finding.differences = [
            each for each in finding.differences if each.kind != "prior" or each.variable in discrete
        ]
    if finding.ignores_data:
        finding.differences = [each for each in finding.differences if each.kind != "outcome"]
        finding.differences.insert(
            0, replace(_IGNORES_DATA if line else _OBSERVES_NOTHING, variable=outcome, line=line)
        )
    elif comparison and comparison.same:
        finding.differences = [replace(_DEPENDS_ON_OUTCOMES, variable=outcome, line=line)]
    if finding.matcher.spec.open:
        unread = reading and (
            reading.unread or (reading.statement.stated.likelihoods and not reading.likelihoods)
        )
        finding.verdict = "undecided" if unread and not finding.differences else "differs"
        return

    kinds = {each.kind for each in finding.differences}
    in_likelihood = finding.ignores_data or bool(reading and reading.explains_likelihood)
    if not in_likelihood and (
        reading and reading.likelihood_agrees is False or comparison and comparison.likelihood_differs
    ):
        summed = [each.name for each in finding.candidate.model.summed_out]
        what = f"the likelihood{f', with {listing(summed)} summed out,' * bool(summed)}"
        message = f"Something in {what} differs from the statement, and the grader cannot say what."
        finding.differences.append(
            DraftDifference("other", outcome, message, "Compare it with the statement, part by part.", line)
        )
    # A joint prior differs when two vectors have their clusters in different orders.
    explained = kinds & {"prior", "index"} or (reading and reading.unordered and "term" in kinds)
    if comparison and comparison.prior_differs and not explained:
        names = [each.name for each in finding.reference.parameters if each.name in comparison.moved]
        shown = (
            f" It shows when {listing([marked(name) for name in names])} moves." if len(names) == 1 else ""
        )
        message = f"Something in the prior differs from the statement, and the grader cannot say what.{shown}"
        where = next((each.line for each in finding.candidate.joint.potentials), None)
        finding.differences.append(
            DraftDifference("other", "".join(names[:1]), message, "Look at any Potential or bound.", where)
        )
    if finding.reference.stated is None and finding.match is None:
        wanted = listing([marked(each.name) for each in finding.reference.parameters])
        finding.differences.append(
            DraftDifference("other", "", f"The model's variables cannot be the statement's {wanted}.")
        )
    finding.verdict = "differs" if finding.differences else "undecided"


_IGNORES_DATA = DraftDifference(
    "outcome",
    "",
    "The likelihood does not use the outcomes in `data`: with other outcomes there, the model is unchanged.",
    "Pass the outcome's column of the data as `observed`, and not numbers that are typed in.",
)
_OBSERVES_NOTHING = DraftDifference(
    "outcome",
    "",
    "The model observes nothing, so it has no likelihood.",
    "Pass the outcome's column as `observed`.",
)
_DEPENDS_ON_OUTCOMES = DraftDifference(
    "outcome",
    "",
    "The model matches the statement on these outcomes, but not when `data` holds others.",
    "Use every row, and take nothing but `observed` from the outcomes.",
)


def _with_known_hint(
    difference: DraftDifference, comparison: Comparison, mistakes: list[KnownMistake]
) -> DraftDifference:
    found = comparison.near.prior + comparison.near.likelihood
    for mistake in mistakes:
        known = mistake.prior + mistake.likelihood
        if found.size == known.size and not np.any(changes_differ(found, known, found[0], known[0])):
            return replace(difference, hint=mistake.hint)
    return difference
