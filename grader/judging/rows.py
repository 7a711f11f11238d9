"""Brings a likelihood's terms into the statement's unit of observation, whatever rows the student gave it."""

import math

import numpy as np

from grader.compare.likelihood import Likelihood, labelled_likelihoods, merged
from grader.compare.recognising import recognised
from grader.course.columns import outcomes_and_trials
from grader.course.datasets import Dataset
from grader.model.function import Function
from grader.model.joint import Joint
from grader.model.tape import Op, Tape
from grader.sampling.fits import Unit
from grader.sampling.jobs import Rows


def plan_rows(joint: Joint, tape: Tape, dataset: Dataset, unit: Unit) -> tuple[Tape, Rows | None]:
    """None if the terms cannot be matched with the data. A Potential's constants are left as they are."""
    outcomes, trials = outcomes_and_trials(dataset)
    wanted, steps = int(trials.sum()) if unit == "trial" else outcomes.size, joint.likelihood_steps
    parts = labelled_likelihoods(joint, tape)
    if parts is not None and steps.size == wanted:
        return tape, _one_each(steps)
    if parts:
        binomial = merged(parts)
    else:
        binomial = recognised(joint, outcomes, trials, "Binomial", [], tape) if dataset.spec.trials else None
    if binomial and binomial.family == "Binomial" and binomial.trials.sum() == trials.sum():
        return _from_trials(binomial, joint.points[:1], outcomes, trials, wanted)
    if steps.size == wanted:
        return tape, _one_each(steps)
    # With several outcomes, a row is the sum of each one's term.
    if unit == "row" and parts and all(each.variables[0].terms.size == wanted for each in parts):
        by_row = np.column_stack([each.variables[0].terms for each in parts]).ravel()
        return tape, Rows(steps=by_row, starts=np.arange(wanted) * len(parts), constants=np.zeros(wanted))
    return tape, _grouped(steps, outcomes, trials) if steps.size == trials.sum() else None


def _from_trials(
    binomial: Likelihood, point: np.ndarray, outcomes: np.ndarray, trials: np.ndarray, wanted: int
) -> tuple[Tape, Rows | None]:
    """Splits a Binomial into its single trials, and gathers those again into `wanted` units."""
    chances, successes, totals = binomial.distribution.arguments[1], binomial.observed, binomial.trials
    if chances.ndim != 1 or (successes < 0).any() or (successes > totals).any():
        return binomial.tape, None
    tape, of_success = binomial.tape.append(Op.LOG, chances)
    tape, of_failure = tape.append(Op.NEGATE, chances)
    tape, of_failure = tape.append(Op.LOG1P, of_failure)
    counts = np.column_stack([successes, totals - successes]).astype(int)
    steps = np.repeat(np.column_stack([of_success, of_failure]), counts.ravel())
    # Trials with one chance of success come from one row of the data, unless the model pools rows.
    cells = np.unique(Function(tape, chances)(point)[0], return_inverse=True)[1]

    if steps.size == wanted:
        rows = _one_each(steps)
    elif chances.size == wanted:
        rows = _grouped(steps, successes, counts.sum(axis=1))
    elif cells.max() + 1 == wanted:
        cell_of_trial = np.repeat(cells, counts.sum(axis=1))
        in_order = steps[np.argsort(cell_of_trial, kind="stable")]
        rows = _grouped(in_order, np.bincount(cells, successes), np.bincount(cell_of_trial))
    elif cells.max() == 0:
        by_row = np.column_stack([outcomes, trials - outcomes]).ravel().astype(int)
        rows = _grouped(np.repeat(np.tile([of_success[0], of_failure[0]], wanted), by_row), outcomes, trials)
    else:
        rows = _grouped(steps, outcomes, trials)
    return tape, rows.model_copy(update={"normalised": True})


def _one_each(steps: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.arange(steps.size), constants=np.zeros(steps.size))


def _grouped(steps: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.cumsum(trials) - trials, constants=log_choose(trials, successes))


def log_choose(trials: np.ndarray, successes: np.ndarray) -> np.ndarray:
    return np.array([math.log(math.comb(int(n), int(k))) for n, k in zip(trials, successes, strict=True)])
