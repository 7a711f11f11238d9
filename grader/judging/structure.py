"""Which predictors an open model responds to, and whether they interact.

One row of the data is given each combination of the predictors. Raising its outcome by one then
changes the log likelihood by that row's linear model, up to a constant, under the usual links.
"""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from grader.checks.marks import Mark, failed_to_run
from grader.checks.models import Structure, structure_words
from grader.course.datasets import Columns
from grader.judging.columns import column, outcomes_and_trials
from grader.model.function import Function
from grader.model.joint import jitter
from grader.model.traced import TracedModel, joined

if TYPE_CHECKING:
    from grader.judging.answers import ModelAnswer

_MAX_LEVELS = 3
_ROUNDING = 1e-7
_MATERIAL = 0.005  # a smaller effect, at typical values of its prior, is a token


def measure_structure(check: Structure, answer: ModelAnswer) -> Mark:
    table = _linear_model(check, answer)
    if isinstance(table, Mark):
        return table
    if not np.isfinite(table).all():
        return Mark(
            "failed", "The likelihood is zero or undefined at typical parameters.", location=answer.location
        )
    axes = range(1, table.ndim)
    used = [
        name
        for name, axis in zip(check.among, axes, strict=True)
        if np.ptp(table, axis=axis).max() > _ROUNDING
    ]
    centred = table - table.mean(axis=tuple(axes), keepdims=True)
    additive = sum(centred.mean(axis=tuple(a for a in axes if a != axis), keepdims=True) for axis in axes)
    interacts = bool(np.abs(centred - additive).max() > _ROUNDING)
    found, target = (
        structure_words(used, interacts),
        structure_words([n for n in check.among if n in check.predictors], check.interaction),
    )
    mark = Mark("failed", value=found, target=target, location=answer.location)
    levels = np.array([size for name, size in zip(check.among, table.shape[1:], strict=True) if name in used])
    effects = levels.prod() - 1 if interacts else (levels - 1).sum()
    if found != target:
        mark.message = f"The linear model of {check.model} has {found}, where the exercise asks for {target}."
    elif np.linalg.matrix_rank(centred.reshape(len(table), -1), tol=_MATERIAL) < effects:
        mark.message = (
            f"{check.model} has too few free effects for {target}, or some are too small to matter."
        )
        mark.hint = (
            "Give each predictor a parameter of its own, and keep the main effects beside an interaction."
        )
    else:
        mark.outcome = "passed"
    mark.mistake = mark.message
    return mark


def _linear_model(check: Structure, answer: ModelAnswer) -> np.ndarray | Mark:
    """The row's linear model at some parameters (the first axis), for each level of each predictor."""
    data = answer.task.data
    assert data and data.spec.outcome
    outcomes, trials = outcomes_and_trials(data)
    columns = {name: values for name in check.among if (values := column(data, name)) is not None}
    levels = [np.unique(values)[:_MAX_LEVELS] for values in columns.values()]
    row = _inner_row(list(columns.values()))
    low = trials[row] // 2 if data.spec.trials or np.isin(outcomes, (0, 1)).all() else outcomes[row]
    count = 2 * int(np.prod([len(each) for each in levels]))
    cells = []
    for cell in product(*levels):
        pair = []
        for outcome in (low, low + 1):
            changes = zip(
                [*columns, data.spec.outcome], [*columns.values(), outcomes], [*cell, outcome], strict=True
            )
            replaced: Columns = {
                name: [*values[:row].tolist(), new.item(), *values[row + 1 :].tolist()]
                for name, values, new in changes
            }
            reply = answer.build(replaced)
            if reply.model is None:
                assert reply.failure
                return failed_to_run(reply.failure, reply.location)
            pair.append(_likelihood(reply.model, outcomes.size, count))
        cells.append(pair[1] - pair[0])
    return np.array(cells).T.reshape(count, *map(len, levels))


def _inner_row(columns: list[np.ndarray]) -> int:
    """The first row with every combination of levels before it, and so with most rows after it.
    Changing it leaves the order in which levels appear, by which a model may number them."""
    cells = np.unique(np.column_stack(columns).astype(str), axis=0, return_inverse=True)[1].ravel()
    return int(min(np.unique(cells, return_index=True)[1].max() + 1, cells.size - 1))


def _likelihood(model: TracedModel, rows: int, count: int) -> np.ndarray:
    """At fixed distances from the priors' centres, since a predictor may act through a prior's mean.

    Effects with one element per row stay at their centres, so that the order of rows is no matter.
    """
    tape, size = model.about_centres(), model.tape.inputs
    # A narrow prior gets short distances. Its curvature is the inverse of its variance.
    prior, step = (
        Function(tape, joined([each.terms for each in model.free_variables])).total_with_gradient(),
        1e-3,
    )
    curvature = np.abs(prior(np.full(size, step))[1] - prior(np.zeros(size))[1]) / step
    distances = jitter(count, size, 0.5) / 2 ** np.round(np.log2(np.nan_to_num(curvature).clip(min=1)) / 2)
    distances[
        :, np.array([prior.copies.size == rows for prior in model.free_variables], bool)[model.owners]
    ] = 0
    terms = joined([factor.terms for factor in model.observed_variables])
    return Function(tape, terms)(distances).sum(axis=1)
