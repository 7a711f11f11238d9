"""Sums a model's discrete variables out, so that what is left can be compared and sampled.

A latent class and the mixture that it implies then have the same tape of continuous parameters.
"""

import numpy as np

from grader.model.function import Function
from grader.model.tape import MAX_STEPS, Op, Tape
from grader.model.traced import NO_STEPS, FreeVariable, ObservedVariable, TracedModel, joined


class CannotEnumerate(Exception):
    """The discrete variable of this name has too many combinations of values to sum over."""


def marginalised(model: TracedModel) -> TracedModel:
    discrete = [each for each in model.free_variables if each.values]
    if not discrete:
        return model
    # PyMC checks all of an argument's elements at once, which would tie every row to every other.
    tape, owners = model.tape.without_parameter_checks(), model.owners
    is_discrete = np.array([bool(each.values) for each in model.free_variables])[owners]

    depends = tape.downstream(joined([each.copies for each in discrete]))

    def is_continuous(steps: np.ndarray) -> np.ndarray:
        return np.asarray(~depends[steps.ravel()])

    # Every term that a discrete variable touches ends up in one Potential.
    parts: list[FreeVariable | ObservedVariable] = [*model.free_variables, *model.observed_variables]
    touched = [each for each in parts if not is_continuous(each.terms).all()]
    terms = joined([each.terms for each in touched])
    for variable in reversed(discrete):
        inputs = np.flatnonzero(owners == [each is variable for each in model.free_variables].index(True))
        tape, terms = _summed_over(tape, terms, variable, inputs)

    def is_touched(part: FreeVariable | ObservedVariable) -> bool:
        return any(part is each for each in touched)

    outcomes = [each for each in model.observed_variables if is_touched(each)]
    mixture = ObservedVariable(
        name=outcomes[0].name if outcomes else discrete[0].name,
        distribution=None,
        terms=terms.astype(np.int32),
        line=(outcomes or discrete)[0].line,
    )
    return model.model_copy(
        update={
            "tape": _without_inputs(tape, is_discrete, discrete),
            "variables": [each for each in model.variables if is_continuous(each.steps).all()],
            "expressions": [each for each in model.expressions if is_continuous(each.steps).all()],
            "free_variables": [
                each.model_copy(update={"terms": NO_STEPS, "scales": NO_STEPS}) if is_touched(each) else each
                for each in model.free_variables
                if not each.values
            ],
            "observed_variables": [
                *(each for each in model.observed_variables if not is_touched(each)),
                mixture,
            ],
            "summed_out": discrete,
        }
    )


def _summed_over(
    tape: Tape, terms: np.ndarray, variable: FreeVariable, inputs: np.ndarray
) -> tuple[Tape, np.ndarray]:
    """Replaces the terms of each element by the log of their sum over that element's values."""
    pattern = Function(tape, terms).pattern()[:, inputs]
    if (pattern.sum(axis=1) > 1).any():
        raise CannotEnumerate(variable.name)
    own = pattern.any(axis=1)
    tape, totals = _totals(tape, terms[own], pattern[own].argmax(axis=1))
    downstream = np.flatnonzero(tape.downstream(variable.copies))
    if tape.codes.size + (downstream.size + 4 * totals.size) * len(variable.values) > MAX_STEPS:
        raise CannotEnumerate(variable.name)
    tape, values = tape.with_constants(np.array(variable.values, float))
    tape, branches = tape.repeated(downstream, variable.copies, values, totals)

    peak = branches[0]
    for branch in branches[1:]:
        tape, peak = tape.append(Op.MAXIMUM, peak, branch)
    tape, shifted = tape.append(Op.SUBTRACT, branches, peak)
    tape, weights = tape.append(Op.EXP, shifted)
    tape, total = _totals(tape, weights, np.tile(np.arange(totals.size), len(branches)))
    tape, total = tape.append(Op.LOG, total)
    tape, total = tape.append(Op.ADD, total, peak)
    return tape, np.concatenate([terms[~own], total])


def _totals(tape: Tape, steps: np.ndarray, groups: np.ndarray) -> tuple[Tape, np.ndarray]:
    """Adds the steps up within each group, by adding neighbours in pairs until one is left."""
    order = np.argsort(groups, kind="stable")
    steps, groups = steps[order], groups[order]
    while (groups[1:] == groups[:-1]).any():
        place = np.arange(groups.size) - np.searchsorted(groups, groups)
        second = np.flatnonzero(place % 2)
        tape, steps[second - 1] = tape.append(Op.ADD, steps[second - 1], steps[second])
        steps, groups = np.delete(steps, second), np.delete(groups, second)
    return tape, steps


def _without_inputs(tape: Tape, removed: np.ndarray, variables: list[FreeVariable]) -> Tape:
    """The discrete inputs become constants, which only centres and labels still read."""
    first_values = np.concatenate([np.full(each.copies.size, each.values[0], float) for each in variables])
    codes, operands = tape.codes.copy(), tape.operands.copy()
    steps = np.flatnonzero(codes == Op.INPUT)
    inputs = operands[steps, 0]
    codes[steps[removed[inputs]]] = Op.CONSTANT
    places = np.where(removed, tape.constants.size + np.cumsum(removed), np.cumsum(~removed)) - 1
    operands[steps] = places[inputs, None]
    constants = np.concatenate([tape.constants, first_values])
    return Tape(codes=codes, operands=operands, constants=constants, inputs=int((~removed).sum()))
