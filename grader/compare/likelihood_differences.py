"""Compares one outcome's likelihood with the statement's, part by part."""

from collections import Counter
from functools import cached_property

import numpy as np

from grader.compare.aligned import AlignedModel, ModelParameter
from grader.compare.data_names import UNKNOWN, DataNames, number
from grader.compare.data_view import DataView
from grader.compare.differences import Slip, same_numbers
from grader.compare.likelihood import ABOVE_LOWEST, ANY_ORDER, IN_ORDER
from grader.compare.predictor import Design, Predictor, Predictors, best_design, is_function_of_a_sum
from grader.compare.printing import Printer
from grader.compare.probes import Probes
from grader.compare.relabelling import matching
from grader.course.stated import StatedLikelihood, StatedTerm, marked, names_in
from grader.model.families import FAMILIES, LINKS
from grader.model.inverse import TooFewInputs
from grader.model.tape import Op
from grader.model.traced import SourceLine
from grader.phrases import listing


def argument_probes(probes: Probes) -> np.ndarray:
    """Where the key holds each argument: at three level points, and then at three base points."""
    return np.concatenate([probes.level[:3], probes.base_points[:3]])


def _of_every_element(fingerprints: np.ndarray) -> np.ndarray:
    """Effects that sum to zero have no column for the last, and the others' are relative to it."""
    full = np.vstack([fingerprints, np.zeros(fingerprints.shape[1])])
    return full - full.mean(axis=0)


class LikelihoodComparison:
    """With `open_coding`, only the terms of the parameters in the alignment are the statement's to fix."""

    def __init__(
        self,
        model: AlignedModel,
        predictors: Predictors,
        stated: StatedLikelihood,
        data: DataView,
        printer: Printer,
        open_coding: bool,
    ) -> None:
        self.model, self.likelihood, self.stated = model, predictors.likelihood, stated
        self._predictors, self._data, self._printer, self._open = predictors, data, printer, open_coding
        self.same_family = self.likelihood.family == stated.family
        self.orders: dict[str, np.ndarray] = {}  # of the vectors whose elements were each matched
        self._factor = 1.0
        self.reversed = False  # the whole linear model has the other sign
        self.slips = [*self._in_outcome(), *self._in_family()]
        self._in_predictor()

    @cached_property
    def _observed(self) -> tuple[str, DataNames]:
        return self._data.observed(self.likelihood)

    @cached_property
    def _same_rows(self) -> bool:
        found, wanted = self.likelihood.observed_sums[0], self.stated.observed_sums[0]
        return self.likelihood.observed.size == self.stated.rows and same_numbers(
            found[IN_ORDER], wanted[IN_ORDER]
        )

    @cached_property
    def _rearranged(self) -> bool:
        """Whether it has the statement's observations, though in another order or pooled otherwise."""
        found, wanted = self.likelihood.observed_sums, self.stated.observed_sums
        if self.same_family and self.likelihood.family == "Binomial":
            return same_numbers(found[:, -1], wanted[:, -1])
        return self.likelihood.observed.size == self.stated.rows and same_numbers(
            found[0, [1, -1]], wanted[0, [1, -1]]
        )

    @cached_property
    def weights(self) -> slice | None:
        """Which weights of a fingerprint can be compared. None if its rows cannot be matched at all."""
        as_many = self.likelihood.observed.size == self.stated.rows
        if self._same_rows or (
            as_many and self.stated.in_data_order and self._observed[0] and not self._rearranged
        ):
            return IN_ORDER
        same_trials = same_numbers(self.likelihood.observed_sums[1, -1], self.stated.observed_sums[1, -1])
        return ANY_ORDER if self._rearranged and same_trials else None

    @cached_property
    def lines(self) -> tuple[str, str]:
        text, names = self._observed
        observed = text or self.likelihood.variables[0].name.partition("#")[0][:60]
        return self._printer.likelihood_lines(self.likelihood, self.design, observed, names)

    def _in_outcome(self) -> list[Slip]:
        likelihood, stated = self.likelihood, self.stated
        found, wanted = likelihood.observed_sums, stated.observed_sums
        as_many = likelihood.observed.size == stated.rows
        if (
            self._same_rows
            or self._rearranged
            or (as_many and same_numbers(found[0, [1, -1]], wanted[0, [1, -1]]))
        ):
            return []
        if (
            not as_many
            and self.same_family
            and same_numbers(found[0, -1], wanted[0, -1])
            and "n" in stated.arguments
        ):
            return []  # the successes are pooled rightly, and the trials are not
        hint = ""
        if text := self._observed[0]:
            message = f"The model observes {text}, where the statement has {stated.observed}."
            if as_many and same_numbers(found[0, -1], wanted[0, -1] + stated.rows):
                hint = "The responses start from 1, and PyMC counts categories from 0."
        elif not as_many and not same_numbers(found[1, -1], wanted[1, -1]):
            pooled = self.same_family and likelihood.family == "Binomial"
            own, other = (found[1, -1], wanted[1, -1]) if pooled else (likelihood.observed.size, stated.rows)
            message = (
                f"The likelihood covers {own:,.0f} {'trials' if pooled else 'observations'}, "
                f"where the statement's covers {other:,.0f}."
            )
            if not self.same_family and same_numbers(likelihood.trials.sum(), wanted[1, -1]):
                return []
            hint = (
                "Look for rows that are dropped."
                if own < other
                else "Look for rows counted twice, or blanks filled in."
            )
        else:
            message = f"The observed values are not the statement's {stated.observed}."
        return [Slip("outcome", stated.outcome, message, hint, likelihood.line)]

    def _in_family(self) -> list[Slip]:
        if self.same_family:
            return []
        message = (
            f"The likelihood's family is {self.likelihood.shown_family}, "
            f"where the statement has {self.stated.shown_family}."
        )
        return [Slip("family", self.stated.outcome, message, "", self.likelihood.line)]

    @cached_property
    def design(self) -> Design | None:
        wanted = self.stated.predictor
        if wanted and self.same_family and (predictor := self._predictors.of(wanted.argument)):
            return best_design(self.model, predictor, wanted.link)
        return self._predictors.best_design(self.model)

    def _in_predictor(self) -> None:
        wanted, design = self.stated.predictor, self.design
        if wanted is None or design is None or not design.defined or self._swapped_with():
            return
        wholly_linear = not wanted.nonlinear
        expected = [key for key in wanted.terms if key in self.model.found]
        if not design.linear and design.nonlinear:
            if (
                wholly_linear
                and expected
                and is_function_of_a_sum(self.model, design.predictor, design.nonlinear)
            ):
                message = (
                    f"The link is not the statement's, {self._link_words(wanted.link)}, nor any usual one."
                )
                self._slip_in_link(message, "Look at what is applied to the linear model.")
            self._terms_absent()
            return
        if design.link != wanted.link and not wholly_linear:
            self._terms_absent()
            return
        factor = self._factor = self._common_factor()
        self.reversed = factor < 0 and not self._open
        usual = FAMILIES[self.likelihood.family].links.values() if self.likelihood.family in FAMILIES else ()
        if design.link != wanted.link and (self.same_family or design.link not in usual):
            found = "no link" if design.link == "identity" else self._link_words(design.link)
            message = f"The model has {found}, where the statement has {self._link_words(wanted.link)}."
            hint = "Apply the inverse link to the linear model." if design.link == "identity" else ""
            self._slip_in_link(message, LINKS[design.link].mistake or hint)
        elif factor != 1 and self.same_family and not (self._open and factor == -1):
            what = "has its sign reversed" if factor == -1 else f"is multiplied by {number(factor)}"
            self._slip_in_link(f"The whole linear model {what} before the inverse link.", "")
        self._terms_absent()
        for parameter in self.model.found.values():
            self._in_term(parameter, factor, judge_form=design.link == wanted.link and wholly_linear)
        self._in_offset(factor)

    def _link_words(self, link: str) -> str:
        named = link in ("logit", "log", "probit", "cloglog", "identity", "inverse")
        return f"the {link} link" if named else f"the link {LINKS[link].written.format(self._symbol)}"

    @property
    def _symbol(self) -> str:
        return (
            "p"
            if self.design is None or self.design.predictor.name == ABOVE_LOWEST
            else self.design.predictor.name
        )

    @property
    def link_line(self) -> SourceLine | None:
        """Where the argument is computed from the linear model."""
        if self.design is None or self.design.link == "identity" or self.likelihood.recoded:
            return self.likelihood.line
        step = int(self.design.predictor.argument.steps.max())
        return self.model.candidate.model.line_of(step) or self.likelihood.line

    def term_line(self, parameter: ModelParameter) -> SourceLine | None:
        candidate = self.model.candidate
        free = candidate.named.get(self.model.free_variable(parameter).name)
        used_at = candidate.variables[parameter.binding.variables[0]].used_at or (free and free.used_at)
        return used_at or self.predictor_line

    @cached_property
    def predictor_line(self) -> SourceLine | None:
        """Where the terms of the linear model meet."""
        candidate, design = self.model.candidate, self.design
        keys = (*design.linear, *design.nonlinear) if design else ()
        terms = [
            each
            for each in self.model.parameters
            if design and each.key in keys and not self._printer.is_cutpoints(each, design)
        ]
        names = [
            name
            for each in terms
            for name in (each.binding.variables[0], self.model.free_variable(each).name)
        ]
        lines = [candidate.variables[name].used_at for name in names if name in candidate.variables]
        return max(filter(None, [*lines, self._line_of_last_sum()]), default=self.link_line)

    def _line_of_last_sum(self) -> SourceLine | None:
        """Goes back from the argument, through the inverse link, to an addition of two terms."""
        tape, step = (
            self.likelihood.tape,
            int(self.design.predictor.argument.steps.max()) if self.design else 0,
        )
        while tape.codes[step] > Op.CONSTANT:
            varying = {int(each) for each in tape.operands[step] if tape.codes[each] != Op.CONSTANT}
            if (tape.codes[step] == Op.ADD and len(varying) > 1) or not varying:
                return self.model.candidate.model.line_of(step)
            step = max(varying)
        return None

    def _slip_in_link(self, message: str, hint: str) -> None:
        self.slips.append(Slip("link", self.stated.outcome, message, hint, self.link_line))

    def _comparable(self, key: str) -> tuple[np.ndarray, StatedTerm] | None:
        assert self.design and self.stated.predictor
        found, wanted = self.design.linear.get(key), self.stated.predictor.terms.get(key)
        if found is None or wanted is None or self.weights is None or key not in self.model.found:
            return None
        return found, wanted

    def _order(self, key: str, factor: float, any_order: bool = False) -> np.ndarray | None:
        """The order in which a parameter's columns are the statement's, if there is one."""
        if (pair := self._comparable(key)) is None or pair[0].shape != pair[1].fingerprints.shape:
            return None
        found, wanted = pair[0][:, self.weights], pair[1].fingerprints[:, self.weights]
        wanted = wanted * (1 if self.model.stated[key].support == "ordered" else factor)
        if self.model.stated[key].support == "sum to zero" and len(self.model.stated[key].shape) == 1:
            found, wanted = map(_of_every_element, (found, wanted))
        elif self.model.stated[key].determined:
            return np.arange(self.model.stated[key].size) if same_numbers(found, wanted) else None
        slack = 1e-5 * np.abs(wanted).max(axis=0) + 1e-9
        if (np.abs(found - wanted) <= slack).all():
            return np.arange(len(found))
        if not (any_order or self.model.stated[key].clusters):
            return None
        unequal = (np.abs(found[None] - wanted[:, None]) > slack).any(axis=-1)
        order = matching(unequal)
        return None if unequal[np.arange(order.size), order].any() else order

    def _common_factor(self) -> float:
        """A factor of the whole linear model is one slip in the link, and not one in each term."""
        assert self.design and self.stated.predictor
        keys = [
            key
            for key in self.design.linear
            if self._comparable(key) and self.model.stated[key].support != "ordered"
        ]
        ratios = []
        for key in keys:
            pair = self._comparable(key)
            assert pair
            found, wanted = (each[:, self.weights].sum(axis=0) for each in (pair[0], pair[1].fingerprints))
            place = np.abs(wanted).argmax()
            factor = found[place] / wanted[place] if wanted[place] else 0
            # A vector's factor shows in the sum of its columns, whether or not its index is right.
            if factor and np.allclose(found, factor * wanted, rtol=1e-5):
                ratios.append(float(f"{factor:.7g}"))
        factor, count = max(
            Counter([1.0, *ratios]).items(), key=lambda pair: (pair[1] - (pair[0] == 1), pair[0] == 1)
        )
        factor = (
            1 if np.isclose(factor, 1, rtol=1e-5) else -1 if np.isclose(factor, -1, rtol=1e-5) else factor
        )
        other_link = self.design.link != self.stated.predictor.link
        whole = not any(np.isclose(ratios, 1, rtol=1e-5)) and (
            other_link
            or count > 1
            or (factor == -1 and len(keys) == 1 and " * " not in self.stated.predictor.terms[keys[0]].text)
        )
        return factor if whole else 1

    def _terms_absent(self) -> None:
        assert self.design and self.stated.predictor
        wanted, present = self.stated.predictor, (*self.design.linear, *self.design.nonlinear)
        for key in (*wanted.terms, *wanted.nonlinear):
            if key in self.model.found and key not in present:
                term = f" The statement has {wanted.terms[key].text}." if key in wanted.terms else ""
                message = f"{marked(key)} is left out of the linear model.{term}"
                self.slips.append(Slip("term", key, message, "", self.predictor_line))

    def _in_term(self, parameter: ModelParameter, factor: float, judge_form: bool) -> None:
        assert self.design and self.stated.predictor
        key, design, wanted = parameter.key, self.design, self.stated.predictor
        if key not in (*design.linear, *design.nonlinear) or key in wanted.nonlinear:
            return
        if self._open and not self.model.stated[key].parents and key in wanted.terms:
            return  # a slope, whose predictor the student may code in any way
        if (
            any(each.binding.variables == parameter.binding.variables for each in self.model.extra)
            and not parameter.free.all()
        ):
            return  # it lacks the statement's constraint, so its elements mean something else
        if key not in wanted.terms:
            self._in_needless_term(parameter)
            return
        if key in design.nonlinear:
            if judge_form:
                message = (
                    f"{marked(key)} does not enter the linear model as the term {wanted.terms[key].text}."
                )
                hint = "Add the terms together, and apply nothing to one of them alone."
                self.slips.append(Slip("term", key, message, hint, self.term_line(parameter)))
            return
        if (order := self._order(key, factor)) is not None:
            self.orders[key] = order
        elif self.weights is not None and not self._printer.is_cutpoints(parameter, design):
            self._in_column(parameter, factor)

    def _in_needless_term(self, parameter: ModelParameter) -> None:
        """A parameter that the statement has only in a prior, or in another argument."""
        key, model = parameter.key, self.model
        if not self.same_family and any(key in each.parameters for each in self.stated.arguments.values()):
            return  # the two families share their parameters out differently
        children = [each for each in model.stated.values() if key in each.parents]
        # With its effects missing or misplaced, a mean or a scale is in the linear model in their stead.
        if any(each.name not in model.found or not self._is_whole(each.name) for each in children):
            return
        message = f"{marked(key)} enters the linear model itself, where the statement's does not have it."
        owner = next((each.name for each in children if each.centre == key), None)
        hint = f"The mean is counted twice: {marked(owner)} includes {marked(key)} already." if owner else ""
        self.slips.append(Slip("term", key, message, hint, self.term_line(parameter)))

    def _is_whole(self, key: str) -> bool:
        """Whether these effects are in the linear model once, if the student applies their parents there."""
        assert self.design and self.stated.predictor
        if not self.model.candidate.taken_in(self.model.stated[key], self.model.alignment):
            return True
        if key not in self.design.linear:
            return False
        total = self.likelihood.weights.sum(axis=0)
        return same_numbers(self.design.linear[key].sum(axis=0), self._factor * total)

    def _in_column(self, parameter: ModelParameter, factor: float) -> None:
        assert self.design and self.stated.predictor
        key, wanted = parameter.key, self.stated.predictor.terms[parameter.key]
        found, expected = (
            self.design.linear[key][:, self.weights],
            wanted.fingerprints[:, self.weights] * factor,
        )
        text = self._printer.term(parameter, self.design, self._observed[1])
        shown = UNKNOWN not in text and text != wanted.text
        both = f"The model has {text}, where the statement has {wanted.text}." if shown else ""
        stated_size, line = self.model.stated[key].size, self.term_line(parameter)
        if wanted.indexed and stated_size > 1 and same_numbers(found.sum(axis=0), expected.sum(axis=0)):
            by_row = parameter.size == self.likelihood.observed.size != stated_size
            if parameter.size == 1 or by_row or (parameter.size != stated_size and not shown):
                return  # its shape says it all
            sizes = f" It has {parameter.size:,} elements, and should have {stated_size:,}." * (
                parameter.size != stated_size
            )
            if self._order(key, factor, any_order=True) is not None:
                what, hint = (
                    "puts its elements in another order",
                    "Check its formula, and that it is not off by one.",
                )
                both *= ", " not in text  # a pair of columns does not show their order
            else:
                what, hint = "gives its elements other rows", "Check which columns it is made from."
            both = both or f"The statement has {wanted.text}."
            message = f"The index of {marked(key)} {what} than the statement's. {both}{sizes}"
            self.slips.append(Slip("index", key, message, hint, line))
        elif key not in self.model.misshapen or not same_numbers(found.sum(axis=0), expected.sum(axis=0)):
            message = both or f"The term of {marked(key)} differs from the statement's, {wanted.text}."
            message = f"{message} {self._relation(key, found, expected)}".strip()
            self.slips.append(Slip("term", key, message, "", line))

    def _relation(self, key: str, found: np.ndarray, expected: np.ndarray) -> str:
        """How a slope's predictor stands to the statement's, if in a plain way."""
        assert self.stated.predictor
        if len(found) > 1 or len(expected) > 1:
            return ""
        for other, term in self.stated.predictor.terms.items():
            if (
                other != key
                and len(term.fingerprints) == 1
                and same_numbers(found[0], term.fingerprints[0, self.weights])
            ):
                return f"That is the predictor of {marked(other)}." if self.weights == IN_ORDER else ""
        if self.weights != IN_ORDER:
            return ""
        columns = np.column_stack([expected[0], self.likelihood.weights[:, IN_ORDER].sum(axis=0)])
        (slope, shift), *_ = np.linalg.lstsq(columns, found[0])
        if not np.allclose(
            columns @ [slope, shift], found[0], rtol=0, atol=1e-7 * np.abs(columns * [slope, shift]).max()
        ):
            return ""
        rescaled, centred = not np.isclose(slope, 1, rtol=1e-5), bool(abs(shift) > 1e-6 * (1 + abs(slope)))
        if np.isclose(slope, -1, rtol=1e-5):
            return "Its predictor runs the other way."
        what = " and ".join(["rescaled"] * rescaled + ["centred on another value"] * centred)
        return f"Its predictor is {what}, which changes what the priors mean." if what else ""

    def _in_offset(self, factor: float) -> None:
        assert self.design and self.stated.predictor
        found, wanted = self.design.offset, self.stated.predictor.offset
        if (
            found is None
            or wanted is None
            or self.weights is None
            or self._open
            or self.model.missing
            or self.model.tied
        ):
            return
        if self.design.link == self.stated.predictor.link and not same_numbers(
            found[self.weights], factor * wanted[self.weights]
        ):
            own = self._observed[1].values(self.design.offset_by_row())
            offset = (
                "no offset"
                if not found.any()
                else "another offset"
                if own == UNKNOWN
                else f"the offset {own}"
            )
            message = f"The linear model has {offset}, where the statement has {self.stated.formula}."
            self.slips.append(Slip("term", self.stated.outcome, message, "", self.predictor_line))

    def _swapped_with(self) -> str:
        """Another argument that holds the linear model, if the one that should hold it does not."""
        wanted, design = self.stated.predictor, self.design
        if wanted is None or design is None or not self.same_family:
            return ""
        if any(key in (*design.linear, *design.nonlinear) for key in wanted.terms) or not design.defined:
            return ""
        for name in self.stated.arguments.keys() - {wanted.argument}:
            predictor: Predictor | None = self._predictors.of(name)
            if predictor and any(
                key in best_design(self.model, predictor, wanted.link).linear for key in wanted.terms
            ):
                return name
        return ""

    def in_arguments(self, model: AlignedModel, probes: Probes, unordered: set[str]) -> list[Slip]:
        """Differences in the other arguments. `model` has its clusters in the statement's order."""
        stated, likelihood, wanted = self.stated, self.likelihood, self.stated.predictor
        if wanted and (other := self._swapped_with()):
            message = f"The arguments {wanted.argument} and {other} of {stated.shown_family} are swapped."
            return [Slip("argument", stated.outcome, message, "Pass them by name.", likelihood.line)]
        slips = []
        for name in [name for name in stated.arguments if name in likelihood.arguments]:
            is_main = wanted is not None and name == wanted.argument
            explained = self.slips or (wanted and not wanted.nonlinear) or self._open
            if (is_main and explained) or not self._argument_differs(name, model, probes, unordered):
                continue
            argument = likelihood.arguments[name]
            found, expected = (
                self._printer.shown(likelihood, argument, self._observed[1]),
                stated.arguments[name].text,
            )
            plain = (
                not any(mark in text for text in (found, expected) for mark in (UNKNOWN, "f("))
                and found != expected
            )
            what = f"The argument {name} of {likelihood.shown_family}"
            if likelihood.single_trials and name == "n":
                what = "The number of trials"
            if plain:
                message = f"{what} is {found}, where the statement has {expected}."
            elif names := names_in(expected):
                message = f"{what} is not the function of {listing(names)} that the statement has."
            else:
                message = f"{what} is not the statement's{f', {expected}' * (expected != UNKNOWN)}."
            line = self.predictor_line if is_main else likelihood.line
            slips.append(Slip("other" if is_main else "argument", stated.outcome, message, "", line))
        return slips

    def _argument_differs(self, name: str, model: AlignedModel, probes: Probes, unordered: set[str]) -> bool:
        likelihood, wanted = self.likelihood, self.stated.arguments[name]
        if name == "n" and self.weights != IN_ORDER:
            total, expected = likelihood.observed_sums[:, -1], self.stated.observed_sums[:, -1]
            return same_numbers(total[0], expected[0]) and not same_numbers(total[1], expected[1])
        if self.weights is None or (not self.same_family and name not in ("sigma", "n")):
            return False
        if any(key not in model.found or key in model.misshapen for key in wanted.parameters):
            return False
        parameters = list(model.found.values())
        try:
            solved = model.density(parameters, []).solve(
                model.targets(parameters, probes, argument_probes(probes))
            )
        except TooFewInputs:
            return False
        tape = model.unbounded_tape(parameters, likelihood.tape)
        found = likelihood.fingerprints(name, solved.inputs, tape)[:, self.weights]
        usable = ~solved.failed & ~solved.outside.any(axis=1)
        usable[3:] &= not unordered & set(wanted.parameters)
        return not same_numbers(found[usable], wanted.fingerprints[usable][:, self.weights])
