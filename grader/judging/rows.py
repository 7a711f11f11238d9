"""Brings a likelihood's terms into the statement's unit of observation, whatever rows it has."""

import math

import numpy as np

from grader.course.datasets import Dataset
from grader.judging.columns import outcomes_and_trials
from grader.model.function import Function
from grader.model.joint import Joint
from grader.model.tape import Op, Tape
from grader.model.traced import ObservedVariable, joined
from grader.sampling.fits import Unit
from grader.sampling.jobs import Rows

_MAX_SEARCHED = 10_000


def plan_rows(joint: Joint, tape: Tape, dataset: Dataset, unit: Unit) -> tuple[Tape, Rows | None]:
    """None if the terms cannot be matched with the data. A Potential's constants are left as they are."""
    outcomes, trials = outcomes_and_trials(dataset)
    steps, observed_variables = joint.likelihood_steps, joint.data_variables
    wanted = int(trials.sum()) if unit == "trial" else outcomes.size
    by_hand = not all(factor.chances.size for factor in observed_variables)
    recovered: list[ObservedVariable] = []
    if by_hand and dataset.spec.trials and steps.size == outcomes.size:
        tape, recovered = _as_binomial(joint, tape, outcomes, trials)
    if steps.size == wanted and not recovered:
        return tape, _one_each(steps)
    observed_variables = recovered or observed_variables
    if observed_variables and all(
        factor.chances.size == factor.observed.size == factor.trials.size > 0 for factor in observed_variables
    ):
        counts = np.concatenate([(f.observed, f.trials - f.observed) for f in observed_variables], axis=1)
        if (counts < 0).any() or counts.sum() != trials.sum():
            return tape, None
        chances = joined([factor.chances for factor in observed_variables])
        tape, successes = tape.append(Op.LOG, chances)
        tape, failures = tape.append(Op.NEGATE, chances)
        tape, failures = tape.append(Op.LOG1P, failures)
        repeats = counts.T.ravel().astype(int)
        steps = np.repeat(np.column_stack([successes, failures]), repeats)
        if steps.size == wanted:
            return tape, _one_each(steps).model_copy(update={"normalised": True})
        if chances.size == wanted:
            rows = _grouped(steps, counts[0], counts.sum(axis=0).astype(int))
            return tape, rows.model_copy(update={"normalised": True})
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


def _as_binomial(
    joint: Joint, tape: Tape, outcomes: np.ndarray, trials: np.ndarray
) -> tuple[Tape, list[ObservedVariable]]:
    """For a Binomial written by hand: finds each term's chance of success, or its log-odds, on the tape."""
    if tape.codes.size > _MAX_SEARCHED:
        return tape, []
    every = np.arange(tape.codes.size)
    tape, _ = tape.append(Op.SIGMOID, every)
    values = Function(tape, np.arange(tape.codes.size))(joint.points)
    terms = values[1:, joint.likelihood_steps] - values[0, joint.likelihood_steps]
    candidates = np.flatnonzero(((values > 0) & (values < 1)).all(axis=0) & (np.ptp(values, axis=0) > 0))
    logs = np.array([np.log(values[:, candidates]), np.log1p(-values[:, candidates])])
    logs = logs[:, 1:] - logs[:, :1]
    found = np.full((3, outcomes.size), -1)
    for successes, total in set(zip(outcomes.tolist(), trials.tolist(), strict=True)):
        predicted = successes * logs[0] + (total - successes) * logs[1]
        matches = (np.abs(terms[:, :, None] - predicted[:, None]) < 1e-7).all(axis=0)
        for row in np.flatnonzero(matches.any(axis=1)):
            found[:, row] = candidates[matches[row].argmax()], successes, total
    factor = ObservedVariable(
        name="",
        distribution=None,
        terms=joint.likelihood_steps,
        chances=found[0],
        observed=found[1],
        trials=found[2],
    )
    return tape, [factor] if (found >= 0).all() else []


def _one_each(steps: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.arange(steps.size), constants=np.zeros(steps.size))


def _grouped(steps: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> Rows:
    return Rows(steps=steps, starts=np.cumsum(trials) - trials, constants=log_choose(trials, successes))


def log_choose(trials: np.ndarray, successes: np.ndarray) -> np.ndarray:
    return np.array([math.log(math.comb(int(n), int(k))) for n, k in zip(trials, successes, strict=True)])
