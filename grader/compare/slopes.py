"""Pairs the statement's slopes with a student's, where neither names nor predictors are the statement's.

A student keeps five slopes in a vector `w`, and has `1 - action` in place of `action`. That element is still
the slope of action, since its predictor is a recoding of that column. Where no such sign is found, a pairing
is marked as a guess or is not made.
"""

from dataclasses import dataclass, replace

import numpy as np

from grader.compare.aligned import ModelParameter
from grader.compare.bindings import MAX_BUNDLE
from grader.compare.candidate import Alignment, Binding
from grader.compare.differences import same_numbers
from grader.compare.likelihood import BY_TRIALS, IN_ORDER
from grader.compare.likelihood_differences import LikelihoodComparison
from grader.compare.naming import spells_out
from grader.compare.predictor import Design
from grader.compare.reading import Reading
from grader.compare.term_differences import linear_relation
from grader.course.stated import StatedModel, StatedTerm


@dataclass(eq=False)
class _LooseSlope:
    """A single number in the student's linear model that has not been shown to be any stated slope."""

    binding: Binding
    predictor: np.ndarray  # by row


def stated_slopes(stated: StatedModel) -> set[str]:
    """Names the single numbers that multiply a column."""
    predictors = (each.predictor for each in stated.likelihoods if each.predictor)
    return {name for each in predictors for name, term in each.terms.items() if _is_slope(term)}


def _is_slope(term: StatedTerm) -> bool:
    return len(term.fingerprints) == 1 and term.multiplied


def paired_slopes(reading: Reading) -> Alignment:
    """Gives the reading's alignment, with each slope that is in doubt paired afresh."""
    alignment = dict(reading.alignment)
    for each in reading.likelihoods:
        if each.design and each.stated.predictor and not reading.likelihood_agrees:
            terms = each.stated.predictor.terms
            wanted = {name: term for name, term in terms.items() if _is_in_doubt(name, term, reading, each)}
            if wanted:
                _pair(wanted, _loose_slopes(wanted, reading, each.design), each, alignment)
    return alignment


def _is_in_doubt(name: str, term: StatedTerm, reading: Reading, likelihood: LikelihoodComparison) -> bool:
    model, design = reading.model, likelihood.design
    if not _is_slope(term) or name in likelihood.orders or name not in model.stated:
        return False
    if name not in model.found:
        return name in model.missing
    found = model.found[name]
    if reading.statement.open or not (design and name in design.linear) or found.size > 1:
        return False
    variable = model.candidate.variables[found.binding.variables[0]]
    return not (variable.steps.size == 1 and spells_out(name, model.candidate.name_of(found.binding)))


def _loose_slopes(wanted: dict[str, StatedTerm], reading: Reading, design: Design) -> list[_LooseSlope]:
    """Lists the numbers that are now taken for the slopes in doubt, and the elements of extra parameters."""
    parameters: list[ModelParameter] = [design.model.found[name] for name in wanted if name in design.linear]
    extra = {each.key for each in reading.priors.extra() if each.size <= min(len(wanted), MAX_BUNDLE)}
    parameters += [each for each in design.model.extra if each.key in extra and each.key in design.linear]
    return [
        _LooseSlope(each.binding.reordered(np.flatnonzero(one)), design.term(each, one).coefficients)
        for each in parameters
        for one in np.eye(each.size, dtype=bool)
    ]


def _pair(
    wanted: dict[str, StatedTerm],
    loose: list[_LooseSlope],
    likelihood: LikelihoodComparison,
    alignment: Alignment,
) -> None:
    fits = {
        name: [each for each in loose if _recodes(each, term, likelihood)] for name, term in wanted.items()
    }
    claims = [each for found in fits.values() for each in found]
    paired = {name: found[0] for name, found in fits.items() if len(found) == 1 == claims.count(found[0])}
    # The slopes that have a variable now come first, so that a guess leaves them as they are.
    names = sorted((name for name in wanted if name not in paired), key=lambda name: name not in alignment)
    left = [each for each in loose if each not in paired.values()]
    for name in wanted:
        alignment.pop(name, None)
    alignment |= {name: each.binding for name, each in paired.items()}
    # With fewer on one side, no pair is made: it is then true that the stated terms are missing, and that
    # the student's are extra. That is not known where the predictors cannot be compared.
    if len(names) == len(left) or likelihood.outcome.weights is None:
        guessed = max(len(names), len(left)) > 1
        alignment |= {
            name: replace(each.binding, guessed=guessed) for name, each in zip(names, left, strict=False)
        }


def _recodes(slope: _LooseSlope, term: StatedTerm, likelihood: LikelihoodComparison) -> bool:
    """Tells whether a slope's predictor is the stated one, perhaps shifted, rescaled or reversed."""
    outcome, row_weights = likelihood.outcome, likelihood.likelihood.weights
    if outcome.weights == IN_ORDER:
        relation = linear_relation(slope.predictor @ row_weights, term.fingerprints[0], row_weights)
        return relation is not None and abs(relation[0]) > 1e-6
    # Too few sums can be compared to solve for a shift and a scale, so only the usual codings are tried.
    usable = outcome.weights or (BY_TRIALS if outcome.same_trials else None)
    x = slope.predictor
    if usable is None or not np.ptp(x):
        return False
    unit = (x - x.min()) / np.ptp(x)
    sums = (coding @ row_weights[:, usable] for coding in (x, -x, unit, 1 - unit))
    return any(same_numbers(each, term.fingerprints[0, usable]) for each in sums)
