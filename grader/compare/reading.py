"""A model that is not the statement's, read under one alignment: all its differences, and its lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from grader.compare.aligned import AlignedModel
from grader.compare.candidate import Alignment, Candidate
from grader.compare.conditionals import PriorProbes
from grader.compare.data_view import DataView
from grader.compare.differences import Locate, Slip, same_numbers
from grader.compare.equivalence import Matcher
from grader.compare.likelihood import ANY_ORDER, Likelihood, labelled_likelihoods, merged
from grader.compare.likelihood_differences import LikelihoodComparison
from grader.compare.predictor import Predictors
from grader.compare.printing import Printer
from grader.compare.prior_differences import PriorComparison
from grader.compare.probes import Probes, changes_differ
from grader.compare.recognising import recognised
from grader.course.stated import StatedLikelihood, StatedModel, marked, spelt
from grader.model.density import CannotIntegrate
from grader.model.families import FAMILIES
from grader.model.inverse import TooFewInputs
from grader.model.parameters import Parameter
from grader.model.traced import ObservedVariable, SourceLine
from grader.phrases import listing
from grader.results.readings import MathsLine


@dataclass
class PairedLikelihood:
    """One of the statement's likelihoods, and the ways to see the student's likelihood of that outcome."""

    stated: StatedLikelihood
    found: list[Predictors]


@dataclass
class Statement:
    """What one student's model is read against, whatever the alignment."""

    matcher: Matcher
    stated: StatedModel
    data: DataView
    outcomes: list[PairedLikelihood] = field(
        default_factory=list
    )  # none if the likelihood cannot be taken apart
    also_observed: list[ObservedVariable] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.candidate: Candidate = self.matcher.candidate
        self.open = self.matcher.spec.open
        self.probes = PriorProbes(Probes(self.matcher.reference.parameters, self.stated.base_points))
        for stated, found in zip(self.stated.likelihoods, self._likelihoods(), strict=False):
            families = [FAMILIES.get(name) for name in (stated.family, found.family)]
            if stated.family != found.family and any(family and family.sequential for family in families):
                self.outcomes.clear()
                break
            ways = [found, *found.recodings()]
            self.outcomes.append(
                PairedLikelihood(stated, [Predictors(self.candidate.joint, each) for each in ways])
            )

    @cached_property
    def centres(self) -> dict[str, str] | None:
        """For an open model, each hierarchy's mean, for which the student may put any linear model."""
        effects = [each for each in self.matcher.reference.parameters if each.name in self.stated.fixed]
        found = {
            each.name: each.centre for each in effects if each.centre and each.centre not in self.stated.fixed
        }
        return found if self.open else None

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those that the model must have."""
        parameters = self.matcher.reference.parameters
        if self.centres is None:
            return parameters
        parents = {parent for each in parameters if each.name in self.stated.fixed for parent in each.parents}
        needed = {*self.stated.fixed, *(self.matcher.spec.required or ())} | (
            parents - set(self.centres.values())
        )
        return [
            each.model_copy(
                update={"centre": None, "parents": [name for name in each.parents if name in needed]}
            )
            if each.name in self.centres
            else each
            for each in parameters
            if each.name in needed
        ]

    def _likelihoods(self) -> list[Likelihood]:
        joint, wanted = self.candidate.joint, self.stated.likelihoods
        parts = labelled_likelihoods(joint) if wanted and joint.data_variables else []
        if parts and not all(each.is_as_labelled(joint.points) for each in parts):
            parts = None
        if parts is None and len(wanted) == 1:
            constants = [each.constant for each in wanted[0].arguments.values() if each.constant is not None]
            found = recognised(joint, *self.data.outcomes_and_trials, wanted[0].family, constants)
            return [found] if found else []
        if parts and len(wanted) == 1:
            families = [[each for each in parts if each.family == part.family] for part in parts]
            own = max(families, key=lambda family: sum(each.observed.size for each in family))
            self.also_observed = [
                each.variables[0] for each in parts if not any(each is other for other in own)
            ]
            return [whole] if (whole := merged(own)) else []
        if not parts or len(parts) != len(wanted):
            return []
        # Several outcomes are told apart by what they observe, and any that are left by their order.
        places = [
            next((place for place, each in enumerate(parts) if _observes(each, stated)), None)
            for stated in wanted
        ]
        left = iter([place for place in range(len(parts)) if place not in places])
        return [parts[next(left, 0) if place is None else place] for place in places]


def _observes(found: Likelihood, stated: StatedLikelihood) -> bool:
    return same_numbers(found.observed_sums[0, ANY_ORDER], stated.observed_sums[0, ANY_ORDER])


class Reading:
    def __init__(self, statement: Statement, alignment: Alignment) -> None:
        self.statement, self._stated = statement, statement.stated
        if not statement.outcomes and self._is_complete(alignment):
            alignment = statement.matcher.match(alignment, tails=False).alignment
        written = AlignedModel(statement.candidate, statement.parameters, alignment)
        self.model, self._printer = written, Printer(written, statement.data.tables)
        self._as_written: dict[str, LikelihoodComparison] = {}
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
        self._unordered = set(clusters) - set(orders)

        self.in_likelihood = [slip for each in self.likelihoods for slip in self._slips_of(each)]
        self.in_likelihood += map(self._also_observed, statement.also_observed)
        # The densities have the last word: a likelihood that is right in a way of its own has no differences.
        self.likelihood_agrees = self._agrees() if self.in_likelihood or not self.likelihoods else None
        if self.likelihood_agrees:
            self.in_likelihood, self._unordered = [], set()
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

    def _best_way(self, outcome: PairedLikelihood) -> LikelihoodComparison:
        """As it is written, unless a recoding has fewer differences."""
        statement, found = self.statement, []
        for predictors in outcome.found:
            found.append(
                LikelihoodComparison(
                    self.model, predictors, outcome.stated, statement.data, self._printer, statement.open
                )
            )
            as_stated = not any(slip.kind in ("outcome", "family") for slip in found[-1].slips)
            if as_stated and found[-1].design and found[-1].design.linear:
                break

        self._as_written[outcome.stated.outcome] = found[0]

        def doubts(each: LikelihoodComparison) -> float:
            has_link = bool(each.design and each.design.linear)
            return len(each.slips) + each.reversed + (0 if has_link else 3 + 2 * each.likelihood.recoded)

        return min(found, key=doubts)

    def _slips_of(self, comparison: LikelihoodComparison) -> list[Slip]:
        return comparison.slips + comparison.in_arguments(
            self.model, self.statement.probes.probes, self._unordered
        )

    def _also_observed(self, variable: ObservedVariable) -> Slip:
        message = f"The model also observes {variable.name[:60]}, which the statement does not."
        return Slip("outcome", self.outcome, message, "", variable.line)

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
        recast = not self.likelihoods or any(slip.kind == "family" for slip in self.in_likelihood)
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
            model, self._stated, statement.probes, self._printer, self._unordered, statement.centres, known
        )

    def _keep_in_order(self, key: str, written: AlignedModel) -> None:
        """Undoes a relabelling of a walk's or a process's points, if their prior is right without it."""
        finding = self.priors.findings.get(key)
        plain = self._stated.priors[key].family not in ("", "MvNormal", "RandomWalk", "AR")
        if not (finding and finding.differs) or (
            plain and "[j]" not in self._stated.priors[key].distribution
        ):
            return
        if self._priors(written).findings[key].differs is False:
            finding.differs = False
            message = (
                f"The index of {marked(key)} puts its elements in another order than its prior has them, "
                "and here their order matters."
            )
            self.in_likelihood.append(
                Slip("index", key, message, "", self.likelihoods[0].term_line(written.found[key]))
            )

    @cached_property
    def extra(self) -> list[Slip]:
        model, slips = self.model, []
        for each in [] if self.statement.open else self.priors.extra():
            if self.likelihood_agrees and model.candidate.in_likelihood[each.drivers].any() and each.size > 1:
                continue  # it integrates out
            name = each.key.removeprefix("+")
            wanted = listing([marked(name) for name in model.stated])
            message = f"The parameter {name} is not in the statement, which has only {wanted}."
            slips.append(Slip("extra", name, message, "", model.free_variable(each).line))
        return slips

    @cached_property
    def slips(self) -> list[Slip]:
        reported = {slip.variable for slip in self.in_likelihood if slip.kind == "index"}
        line = self.likelihoods[0].predictor_line if self.likelihoods else self.observed_line
        in_priors = [replace(slip, line=slip.line or line) for slip in self.priors.slips(reported)]
        return [*self.in_likelihood, *self._in_discrete(), *in_priors, *self.extra, *self._without_a_mean()]

    @property
    def observed_line(self) -> SourceLine | None:
        return next((each.line for each in self.model.joint.data_variables), None)

    def _in_discrete(self) -> Iterator[Slip]:
        """A discrete variable's prior is summed into the likelihood, so only its wording can tell."""
        for each in self.model.candidate.model.summed_out if self.likelihood_agrees is False else ():
            found, wanted = (
                self._printer.distribution(each.distribution),
                self._stated.discrete.get(each.name, ""),
            )
            if wanted.startswith(f"{found.family}(") and wanted != found.distribution and "f(" not in wanted:
                message = f"The prior of {each.name} differs from the statement, {wanted}."
                message += f" Yours is {found.distribution}."
                yield Slip("prior", each.name, message, "", each.line)

    def _without_a_mean(self) -> Iterator[Slip]:
        """An open model's effects may take their mean from any of its terms, but they need one."""
        for key, centre in (self.statement.centres or {}).items():
            design = next((each.design for each in self.likelihoods if key in each.orders), None)
            if design and not design.has_intercept(design.model.found[key]):
                message = (
                    f"The model has no {marked(centre)}, and nothing else gives {marked(key)} a mean. "
                    f"The statement has {self._stated.priors[key].text}."
                )
                yield Slip(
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
        designs = [each.design for each in self.likelihoods if each.stated.predictor]
        return priors + 3 * sum(not (design and design.linear) for design in designs)

    def lines(self, slips: list[Slip], locate: Locate) -> list[MathsLine]:
        """The model as maths, with the statement's line beside each of those that `slips` touch."""
        names = self.model.names

        def line(
            found: str, stated: str, agrees: bool, where: SourceLine | None, note: str = ""
        ) -> MathsLine:
            shown = "" if agrees else spelt(stated)
            return MathsLine(
                found=spelt(found, names), stated=shown, agrees=agrees, note=note, location=locate(where)
            )

        kinds = {slip.kind for slip in slips}
        lines = [line(*parts) for each in self.likelihoods for parts in self._likelihood_lines(each, slips)]
        if not self.likelihoods:
            wanted = "; ".join(
                filter(
                    None, (text for each in self._stated.likelihoods for text in (each.text, each.formula))
                )
            )
            agrees = self.likelihood_agrees is not False and "outcome" not in kinds
            found = self._opaque_likelihood()
            lines += [line(found, wanted, agrees, self.observed_line)] if found or wanted else []
        for parameter in self.statement.parameters:
            lines.append(line(*self._prior_line(parameter, slips), self.note_on_name(parameter.name)))
        lines += [
            line("", self._stated.priors[slip.variable].text, False, None) for slip in self._without_a_mean()
        ]
        extra = {slip.variable for slip in self.extra}
        for each in self.model.extra:
            found = self._printer.prior_line(each, self._printer.prior(each))
            lines.append(line(found, "", each.key[1:] not in extra, self.model.free_variable(each).line))
        for free in self.model.candidate.model.summed_out:
            found = f"{free.name[:60]} ~ {self._printer.distribution(free.distribution).distribution}"
            wanted = f"{free.name} ~ {self._stated.discrete.get(free.name)}"
            lines.append(
                line(found, wanted, not any(slip.variable == free.name for slip in slips), free.line)
            )
        return lines

    def _likelihood_lines(
        self, comparison: LikelihoodComparison, slips: list[Slip]
    ) -> Iterator[tuple[str, str, bool, SourceLine | None]]:
        stated, design, (text, formula) = comparison.stated, comparison.design, comparison.lines
        if comparison.likelihood.recoded and not comparison.likelihood.by_hand:
            text, formula = self._as_written[stated.outcome].lines
        own = [
            slip for slip in slips if slip in self.in_likelihood or slip.kind in ("other", "outcome", "term")
        ]
        own = [slip for slip in own if slip.kind != "other" or slip.variable == stated.outcome]
        own = [
            slip
            for slip in own
            if slip.variable == stated.outcome
            or slip in comparison.slips
            or slip not in self.in_likelihood
            or slip.kind == "index"
        ]
        terms = {*stated.predictor.terms, *stated.predictor.nonlinear} if stated.predictor else set()
        entering = (
            {key[1:] for key in (*design.linear, *design.nonlinear) if key.startswith("+")}
            if design
            else set()
        )
        in_formula = any(slip.kind in ("link", "term", "index", "other") for slip in own) or any(
            slip.variable in (entering if slip.kind == "extra" else terms)
            for slip in slips
            if slip.kind in ("missing", "extra", "shape")
        )
        needs = {key for each in stated.arguments.values() for key in each.parameters} - terms
        in_text = any(slip.kind in ("outcome", "family", "argument") for slip in own) or bool(
            needs & set(self.model.missing)
        )
        if not self.statement.open and not comparison.likelihood.recoded:
            # What was shown to agree is best written as the statement has it, with its columns' names.
            text = text if in_text or not (formula and stated.formula) else stated.text
            formula = formula if in_formula or not (formula and stated.formula) else stated.formula
        if not formula:
            whole = "; ".join(filter(None, (stated.text, stated.formula)))
            yield text, whole, not (in_text or in_formula), comparison.likelihood.line
            return
        yield text, stated.text, not in_text, comparison.likelihood.line
        where = next((slip.line for slip in own if slip.kind in ("link", "term", "index")), None)
        yield formula, stated.formula or stated.text, not in_formula, where or comparison.predictor_line

    def _opaque_likelihood(self) -> str:
        model = self.model.candidate.model
        summed = f", with {listing([each.name[:60] for each in model.summed_out])} summed out" * bool(
            model.summed_out
        )
        parts = [
            f"{each.name.partition('#')[0][:60]} ~ "
            + (each.distribution.family if each.distribution else "a density of your own")
            for each in self.model.joint.data_variables
        ]
        return "; ".join(list(dict.fromkeys(parts))[:4]) + summed

    def _prior_line(
        self, parameter: Parameter, slips: list[Slip]
    ) -> tuple[str, str, bool, SourceLine | None]:
        name, model = parameter.name, self.model
        wanted = self._stated.priors[name].text
        if name in model.missing:
            return "", wanted, False, None
        if name in model.tied:
            return (
                f"{marked(name)} is fixed or tied to other parameters",
                wanted,
                False,
                self.priors.variable_line(name),
            )
        own = [slip for slip in slips if slip.variable == name and slip.kind in ("prior", "shape")]
        finding = self.priors.findings.get(name)
        lacks_parent = any(parent in model.missing for parent in parameter.parents)
        if finding and finding.differs is False and not own and not self.statement.open:
            return wanted, wanted, True, self.priors.variable_line(name)
        found = self.priors.written(model.found[name])
        text = self._printer.prior_line(model.found[name], found)
        if name in model.misshapen:
            text, wanted = (
                f"{each}, for {size:,} element{'s' * (size > 1)}"
                for each, size in ((text, model.found[name].size), (wanted, parameter.size))
            )
        where = own[0].line if own else self.priors.variable_line(name)
        return text, wanted, not (own or lacks_parent or name in model.misshapen), where

    def note_on_name(self, name: str) -> str:
        own = self.statement.matcher.aligner.other_name(name, self.alignment)
        return f"your {own} is {name}" if own else ""
