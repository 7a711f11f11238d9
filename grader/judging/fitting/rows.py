"""Brings a likelihood's terms into the statement's unit of observation, whatever rows it has."""

import math

import numpy as np

from grader.course.datasets import Dataset
from grader.course.uses import Unit
from grader.judging.columns import outcomes_and_trials
from grader.judging.fitting.jobs import Rows
from grader.maths.function import Function
from grader.maths.joint import Joint
from grader.maths.tape import Op, Tape
from grader.maths.traced import joined


def plan_rows(joint: Joint, tape: Tape, dataset: Dataset, unit: Unit) -> tuple[Tape, Rows | None]:
    """None if the terms cannot be matched with the data. A Potential's constants are left as they are."""
    outcomes, trials = outcomes_and_trials(dataset)
    steps, factors = joint.likelihood_steps, joint.data_factors
    wanted = int(trials.sum()) if unit == "trial" else outcomes.size
    if steps.size == wanted:
        return tape, _one_each(steps)
    if factors and all(
        factor.chances.size == factor.observed.size == factor.trials.size > 0 for factor in factors
    ):
        counts = np.concatenate([(f.observed, f.trials - f.observed) for f in factors], axis=1)
        if (counts < 0).any() or counts.sum() != trials.sum():
            return tape, None
        chances = joined([factor.chances for factor in factors])
        tape, successes = tape.append(Op.LOG, chances)
        tape, failures = tape.append(Op.NEGATE, chances)
        tape, failures = tape.append(Op.LOG1P, failures)
        repeats = counts.T.ravel().astype(int)
        steps = np.repeat(np.column_stack([successes, failures]), repeats)
        if steps.size == wanted:
            return tape, _one_each(steps)
        # Trials with one chance of success come from one row, unless rows are pooled.
        cells = np.unique(Function(tape, chances)(joint.points[:1])[0], return_inverse=True)[1]
        if cells.max() + 1 == wanted:
            cell_of_trial = np.repeat(cells, counts.sum(axis=0).astype(int))
            totals = np.bincount(cell_of_trial)
            order = np.argsort(cell_of_trial, kind="stable")
            return tape, _grouped(steps[order], np.bincount(cells, counts[0]), totals)
        if cells.max() == 0:
            by_row = np.column_stack([outcomes, trials - outcomes]).ravel()
            steps = np.repeat(np.tile([successes[0], failures[0]], wanted), by_row)
    return tape, _grouped(steps, outcomes, trials) if steps.size == trials.sum() else None


def _one_each(steps: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.arange(steps.size), constants=np.zeros(steps.size))


def _grouped(steps: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.cumsum(trials) - trials, constants=log_choose(trials, successes))


def log_choose(trials: np.ndarray, successes: np.ndarray) -> np.ndarray:
    return np.array([math.log(math.comb(int(n), int(k))) for n, k in zip(trials, successes, strict=True)])
