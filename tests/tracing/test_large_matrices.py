"""Whole-array steps give what the scalar steps give, and a forged one never reaches the compiled loops."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pydantic import ValidationError

from grader.model.function import Function
from grader.model.marginal import marginalised
from grader.model.tape import MAX_STEPS, Op, Tape
from grader.model.traced import TracedModel, joined
from grader.tracing import matrices
from grader.tracing.models import trace
from grader.tracing.recorder import _distinct_rows

RANDOM = np.random.default_rng(0)
SIZE = 7
X, Y = RANDOM.normal(size=(SIZE, 3)), RANDOM.normal(size=SIZE)


def covariance(x=X):
    kernel = pm.HalfNormal("eta") ** 2 * pm.gp.cov.ExpQuad(x.shape[1], ls=pm.HalfNormal("rho"))
    return kernel(x) + (0.1 + pm.HalfNormal("sigma")) * np.eye(len(x))


def observe(values):
    pm.Potential("y", pt.sigmoid(values.ravel() + 0.1 * pt.arange(values.size)))


def triangular(**options):
    matrix = 0.3 * pm.Normal("m", shape=(SIZE, SIZE)) + 3 * np.eye(SIZE)
    observe(pt.linalg.solve_triangular(matrix, pm.Normal("b", shape=(SIZE, 2)), **options))


MODELS = {
    "process": (Op.CHOLESKY, lambda: pm.MvNormal("y", pm.Normal("mu"), covariance(), observed=Y)),
    "latent": (Op.PRODUCT, lambda: observe(pt.linalg.cholesky(covariance()) @ pm.Normal("z", shape=SIZE))),
    "upper factor": (Op.CHOLESKY, lambda: observe(pt.linalg.cholesky(covariance(), lower=False))),
    "positive": (Op.SOLVE, lambda: observe(pt.linalg.solve(covariance(), X, assume_a="pos"))),
    "upper": (Op.SOLVE, lambda: triangular(lower=False)),
    "unit": (Op.SOLVE, lambda: triangular(lower=True, unit_diagonal=True)),
    "regression": (Op.DATA_PRODUCT, lambda: observe(pt.dot(X[[0, 1, 0, 5, 3]], pm.Normal("b", shape=3)))),
    "data on the right": (Op.DATA_PRODUCT, lambda: observe(pm.Normal("b", shape=(2, 3)) @ X.T)),
    "vector on the left": (Op.DATA_PRODUCT, lambda: observe(pm.Normal("b", shape=3) @ X.T)),
    "product": (Op.PRODUCT, lambda: observe(pm.Normal("a", shape=(4, 3)) @ pm.Normal("b", shape=(3, 2)))),
    "summed out": (
        Op.DATA_PRODUCT,
        lambda: observe(pt.dot(X, pt.stack([pm.Normal("a"), pm.Normal("b"), pm.Bernoulli("z", 0.3)]))),
    ),
}


def traced(build):
    with pm.Model() as model:
        build()
    return TracedModel.model_validate_json(trace(model).model_dump_json())


def density(model):
    model = marginalised(model)
    return Function(model.tape, joined([v.terms for v in (*model.free_variables, *model.observed_variables)]))


@pytest.mark.parametrize("name", MODELS)
def test_values_and_both_derivatives_are_those_of_the_scalar_steps(name, monkeypatch):
    op, build = MODELS[name]
    scalar = density(traced(build))
    monkeypatch.setattr(matrices, "LARGE", 1)
    whole = density(traced(build))
    assert op in whole.tape.codes and Op.PACK not in scalar.tape.codes
    direction, *points = np.random.default_rng(2).normal(0, 0.5, (4, scalar.tape.inputs))
    expected = scalar.along(np.array(points), direction)
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(whole.along(np.array(points), direction), expected, atol=1e-7)
    for found, wanted in zip(*(f.total_with_gradient()(points[0]) for f in (whole, scalar)), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-7)


def test_a_matrix_that_is_not_positive_definite_has_no_density(monkeypatch):
    monkeypatch.setattr(matrices, "LARGE", 1)
    function = density(traced(lambda: pm.MvNormal("y", 0, pm.Normal("v") * np.eye(SIZE), observed=Y)))
    assert np.isfinite(function(np.array([[1.0], [-1.0]])).sum(axis=1)).tolist() == [True, False]


def test_rows_of_late_steps_are_told_apart():
    rows = MAX_STEPS - 1 - RANDOM.integers(0, 2, (200, 3), dtype=np.int32) * np.int32(2**22)
    first, places = _distinct_rows(rows)
    assert first.size == 8 and np.array_equal(rows[first][places], rows)


def test_a_process_of_500_points_has_scipy_s_density():
    from scipy.stats import multivariate_normal

    x, y = RANDOM.uniform(0, 10, (500, 1)), RANDOM.normal(size=500)
    model = traced(lambda: pm.MvNormal("y", np.zeros(500), covariance(x), observed=y))
    [[found]] = Function(model.tape, model.observed_variables[0].terms)(np.zeros((1, 3)))
    matrix = np.exp(-0.5 * (x - x.T) ** 2) + 1.1 * np.eye(500)
    assert found == pytest.approx(multivariate_normal(cov=matrix).logpdf(y))


@pytest.mark.parametrize("name", ["process", "regression", "product"])
def test_a_changed_tape_is_refused_or_else_means_the_same_whichever_outputs_are_asked_for(name, monkeypatch):
    monkeypatch.setattr(matrices, "LARGE", 1)
    tape, random, refused = density(traced(MODELS[name][1])).tape, np.random.default_rng(3), 0
    arrays = np.flatnonzero((tape.codes >= Op.CHOLESKY) & (tape.codes < len(Op)))
    near = np.flatnonzero((tape.codes >= Op.PACK) & (tape.codes < len(Op)))
    point = np.full((1, tape.inputs), 0.3)
    for _ in range(300):
        codes, operands, constants = tape.codes.copy(), tape.operands.copy(), tape.constants.copy()
        step, kind = random.choice([random.choice(arrays), random.choice(near)]), random.integers(3)
        if kind == 0:
            codes[step] = random.choice([Op.ADD, *range(Op.PACK, len(Op))])
        elif kind == 1:
            operands[step, random.integers(3)] = random.choice([random.integers(step), random.choice(near)])
        else:
            slot = operands[operands[random.choice(arrays), 2], 0] + random.integers(3)
            constants[slot] = random.choice([0, -1, 2.5, 1e6, np.nan, np.inf, constants[slot] + 1])
        try:
            changed = Tape(codes=codes, operands=operands, constants=constants, inputs=tape.inputs)
        except ValidationError:
            refused += 1
            continue
        outputs = np.flatnonzero(codes != Op.PACK)
        together = Function(changed, outputs)(point)[0]
        for at in random.choice(outputs.size, 10):
            np.testing.assert_array_equal(Function(changed, outputs[[at]])(point)[0, 0], together[at])
    assert refused > 200
