"""A model that is not the statement's, read under one alignment, with all its differences."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from grader.compare.aligned import AlignedModel
from grader.compare.candidate import Alignment
from grader.compare.data_names import is_spelt_out
from grader.compare.differences import DraftDifference
from grader.compare.likelihood_differences import LikelihoodComparison
from grader.compare.outcome_differences import OutcomeComparison
from grader.compare.printing import Printer
from grader.compare.prior_differences import PriorComparison
from grader.compare.probes import changes_differ
from grader.compare.statement import Statement
from grader.course.stated import marked
from grader.model.density import CannotIntegrate
from grader.model.inverse import TooFewInputs
from grader.model.traced import ObservedVariable, SourceLine
from grader.phrases import listing


class Reading:
    def __init__(self, statement: Statement, alignment: Alignment) -> None:
        self.statement, self._stated = statement, statement.stated
        if not statement.outcomes and self._is_complete(alignment):
            alignment = statement.matcher.match(alignment, tails=False).alignment
        written = AlignedModel(statement.candidate, statement.parameters, alignment)
        self.model, self.printer = written, Printer(written, statement.data.tables)
        self.as_written: dict[str, LikelihoodComparison] = {}
        self.likelihoods = [self._best_way(outcome) for outcome in statement.outcomes]

        orders = {key: order for each in self.likelihoods for key, order in each.orders.items()}
        relabelled = [key for key, order in orders.items() if (np.diff(order) < 0).any()]
        if relabelled:
            alignment = alignment | {key: alignment[key].reordered(orders[key]) for key in relabelled}
            self.model = AlignedModel(statement.candidate, statement.parameters, alignment)
        self.alignment = alignment
        clusters = [
            each.name
            for each in statement.parameters
            if each.clusters and each.name in self._stated.in_likelihood
        ]
        self.unordered = set(clusters) - set(orders)  # effects whose clusters could not be matched

        self.in_likelihood: list[DraftDifference] = []
        for each in self.likelihoods:
            self.in_likelihood += each.differences
            self.in_likelihood += each.in_arguments(self.model, statement.probes.probes, self.unordered)
        self.in_likelihood += map(self._also_observed, statement.also_observed)
        # The densities have the last word: a likelihood that is right in a way of its own has no differences.
        self.likelihood_agrees = self._agrees() if self.in_likelihood or not self.likelihoods else None
        if self.likelihood_agrees:
            self.in_likelihood, self.unordered = [], set()
        self.priors = self._priors(self.model)
        for key in relabelled:
            self._keep_in_order(key, written)

    def _is_complete(self, alignment: Alignment) -> bool:
        parameters = self.statement.matcher.reference.parameters
        return all(
            each.name in alignment and len(alignment[each.name].elements) == each.size for each in parameters
        )

    @property
    def complete(self) -> bool:
        return self._is_complete(self.alignment) and not self.model.tied

    def _best_way(self, codings: list[OutcomeComparison]) -> LikelihoodComparison:
        """As it is written, unless a recoding has fewer differences."""
        found = []
        for coding in codings:
            found.append(LikelihoodComparison(coding, self.printer, self.statement.open))
            if not coding.differences and found[-1].has_link:
                break
        self.as_written[codings[0].stated.outcome] = found[0]

        def doubts(each: LikelihoodComparison) -> float:
            return (
                len(each.differences)
                + each.reversed
                + (0 if each.has_link else 3 + 2 * each.likelihood.recoded)
            )

        best = min(found, key=doubts)
        # Pooled failures have no rows in common with the statement, but their recoding shows the indices.
        if best.outcome.weights is None and found[-1].likelihood.recoded:
            best.differences += [each for each in found[-1].differences if each.kind == "index"]
        return best

    def _also_observed(self, variable: ObservedVariable) -> DraftDifference:
        message = f"The model also observes {variable.name[:60]}, which the statement does not."
        return DraftDifference("outcome", self.outcome, message, "", variable.line)

    @property
    def outcome(self) -> str:
        names = [each.outcome for each in self._stated.likelihoods] + self.statement.data.outcomes
        return names[0] if names else ""

    def _agrees(self) -> bool | None:
        """Whether the likelihood has the reference's values. None if they cannot be set side by side."""
        model, matcher = self.model, self.statement.matcher
        parameters, usable = list(model.found.values()), set(model.found) - set(model.misshapen)
        if self.statement.open or not set(self._stated.in_likelihood) <= usable:
            return None
        # Only a latent value for each row could integrate to another likelihood, as in a gamma-Poisson.
        rows = {each.rows for each in self._stated.likelihoods}
        recast = not self.likelihoods or any(each.kind == "family" for each in self.in_likelihood)
        integrate = recast and any(each.size in rows and each.size > 1 for each in model.extra)
        try:
            targets = model.targets(parameters, matcher.probes, matcher.probes.near[0])
            found = model.density(parameters, []).likelihood(targets, integrate)
        except (TooFewInputs, CannotIntegrate):
            return None
        known, expected = ~np.isnan(found), matcher.expected.likelihood
        base = int(known.argmax())
        if (changes_differ(found, expected, found[base], expected[base]) & known).any():
            return False
        return True if known.all() else None

    def _priors(self, model: AlignedModel) -> PriorComparison:
        statement = self.statement
        by_hand = any(each.distribution is None for each in model.joint.data_variables)
        known = bool(self.likelihoods or self.likelihood_agrees or not by_hand)
        return PriorComparison(
            model, self._stated, statement.probes, self.printer, self.unordered, statement.centres, known
        )

    def _keep_in_order(self, key: str, written: AlignedModel) -> None:
        """Undoes a relabelling of a walk's or a process's points, if their prior is right without it."""
        finding = self.priors.findings.get(key)
        if not (finding and finding.differs) or self._stated.priors[key].exchangeable:
            return
        if self._priors(written).findings[key].differs is False:
            finding.differs = False
            message = (
                f"The index of {marked(key)} puts its elements in another order than its prior has them, "
                "and here their order matters."
            )
            self.in_likelihood.append(
                DraftDifference(
                    "index", key, message, "", self.likelihoods[0].source.of_term(written.found[key])
                )
            )

    @cached_property
    def extra(self) -> list[DraftDifference]:
        model, differences = self.model, []
        for each in [] if self.statement.open else self.priors.extra():
            if self.likelihood_agrees and model.candidate.in_likelihood[each.drivers].any() and each.size > 1:
                continue  # it integrates out
            name = each.key.removeprefix("+")
            wanted = listing([marked(name) for name in model.stated])
            message = f"The parameter {name} is not in the statement, which has only {wanted}."
            differences.append(DraftDifference("extra", name, message, "", model.free_variable(each).line))
        return differences

    @cached_property
    def differences(self) -> list[DraftDifference]:
        reported = {each.variable for each in self.in_likelihood if each.kind == "index"}
        line = self.likelihoods[0].source.of_linear_model if self.likelihoods else self.observed_line
        in_priors = [replace(each, line=each.line or line) for each in self.priors.differences(reported)]
        return [*self.in_likelihood, *self._in_discrete(), *in_priors, *self.extra, *self.without_a_mean()]

    @property
    def observed_line(self) -> SourceLine | None:
        return next((each.line for each in self.model.joint.data_variables), None)

    def _in_discrete(self) -> Iterator[DraftDifference]:
        """A discrete variable's prior is summed into the likelihood, so only its wording can tell."""
        for each in self.model.candidate.model.summed_out if self.likelihood_agrees is False else ():
            found, wanted = (
                self.printer.distribution(each.distribution),
                self._stated.discrete.get(each.name, ""),
            )
            if (
                wanted.startswith(f"{found.family}(")
                and wanted != found.distribution
                and is_spelt_out(wanted)
            ):
                message = f"The prior of {each.name} differs from the statement, {wanted}."
                message += f" Yours is {found.distribution}."
                yield DraftDifference("prior", each.name, message, "", each.line)

    def without_a_mean(self) -> Iterator[DraftDifference]:
        """An open model's effects may take their mean from any of its terms, but they need one."""
        for key, centre in (self.statement.centres or {}).items():
            design = next((each.design for each in self.likelihoods if key in each.orders), None)
            if design and not design.has_intercept(design.model.found[key]):
                message = (
                    f"The model has no {marked(centre)}, and nothing else sets the mean of {marked(key)}. "
                    f"The statement has {self._stated.priors[key].text}."
                )
                yield DraftDifference(
                    "missing", centre, message, "", self.model.free_variable(self.model.found[key]).line
                )

    @property
    def explains_likelihood(self) -> bool:
        """Whether any listed difference bears on the likelihood."""
        model = self.model
        entering = any(model.candidate.in_likelihood[each.drivers].any() for each in self.priors.extra())
        lacking = set(self._stated.in_likelihood) & {*model.missing, *model.misshapen, *model.tied}
        return bool(self.in_likelihood or entering or lacking or any(self._in_discrete()))

    @property
    def unexplained(self) -> bool:
        return self.likelihood_agrees is False and not self.explains_likelihood

    @property
    def unread(self) -> int:
        """How many parts could be shown neither to agree nor to differ."""
        priors = sum(finding.differs is None for finding in self.priors.findings.values())
        return priors + 3 * sum(not each.has_link for each in self.likelihoods if each.stated.predictor)
