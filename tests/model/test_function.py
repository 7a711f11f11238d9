"""The compiled loops agree with NumPy and SciPy, however a tape's steps fall into runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from grader.model.function import Function
from grader.model.tape import LIBRARY_FUNCTIONS, Op, Tape, operand_rows
from grader.model.totals import weighted_total

INPUTS = 9
NUMBERS = np.array([0, 1, -1, 0.5, 2, 0.37, -1.9])
SIN, ARCTAN2 = (len(Op) + LIBRARY_FUNCTIONS.index(name) for name in ("sin", "arctan2"))
# Each operation's number of operands, its value, and its partial derivatives.
REFERENCE = {
    Op.COPY: (1, lambda x: x, lambda x: [1]),
    Op.ADD: (2, np.add, lambda x, y: [1, 1]),
    Op.SUBTRACT: (2, np.subtract, lambda x, y: [1, -1]),
    Op.MULTIPLY: (2, np.multiply, lambda x, y: [y, x]),
    Op.DIVIDE: (2, np.divide, lambda x, y: [1 / y, -x / y**2]),
    Op.POWER: (2, np.power, lambda x, y: [y * x ** (y - 1), x**y * np.log(x)]),
    Op.NEGATE: (1, np.negative, lambda x: [-1]),
    Op.ABS: (1, np.abs, lambda x: [np.copysign(1, x)]),
    Op.SQRT: (1, np.sqrt, lambda x: [0.5 / np.sqrt(x)]),
    Op.EXP: (1, np.exp, lambda x: [np.exp(x)]),
    Op.EXPM1: (1, np.expm1, lambda x: [np.exp(x)]),
    Op.LOG: (1, np.log, lambda x: [1 / x]),
    Op.LOG1P: (1, np.log1p, lambda x: [1 / (1 + x)]),
    Op.SIGMOID: (1, special.expit, lambda x: [special.expit(x) * special.expit(-x)]),
    Op.SOFTPLUS: (1, lambda x: np.logaddexp(0, x), lambda x: [special.expit(x)]),
    Op.LOG_GAMMA: (1, special.gammaln, lambda x: [special.psi(x)]),
    Op.ERF: (1, special.erf, lambda x: [2 * np.exp(-x * x) / np.sqrt(np.pi)]),
    Op.ERFCX: (1, special.erfcx, lambda x: [2 * x * special.erfcx(x) - 2 / np.sqrt(np.pi)]),
    Op.TAN: (1, np.tan, lambda x: [np.cos(x) ** -2.0]),
    Op.LESS: (2, lambda x, y: 1.0 * (x < y), lambda x, y: [0, 0]),
    Op.MAXIMUM: (2, np.maximum, lambda x, y: [x >= y, x < y]),
    Op.SELECT: (3, np.where, lambda x, y, z: [0, x != 0, x == 0]),
    Op.MULTIPLY_ADD: (3, lambda x, y, z: x * y + z, lambda x, y, z: [y, x, 1]),
    SIN: (1, np.sin, lambda x: [np.cos(x)]),
    ARCTAN2: (2, np.arctan2, lambda x, y: [y / (x * x + y * y), -x / (x * x + y * y)]),
}
COMMON = [Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.COPY]
POSITIVE = {Op.POWER, Op.SQRT, Op.LOG, Op.LOG1P, Op.LOG_GAMMA, ARCTAN2}
BATCHES = st.lists(
    st.tuples(
        st.sampled_from(COMMON) | st.sampled_from(list(REFERENCE)), st.sampled_from([1, 3, 6, 17, 700])
    ),
    min_size=1,
    max_size=12,
)
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def leaves(inputs, numbers):
    codes = np.repeat([Op.INPUT, Op.CONSTANT], [inputs, numbers.size]).astype(np.uint8)
    places = np.concatenate([np.arange(inputs), np.arange(numbers.size)])
    return Tape(codes=codes, operands=operand_rows((places,)), constants=numbers, inputs=inputs)


def random_tape(batches, random):
    """Gives a tape, a point, and each step's value and gradient there, worked out in NumPy."""
    tape, point = leaves(INPUTS, NUMBERS), random.uniform(0.3, 2, INPUTS)
    values, jacobian = np.append(point, NUMBERS), np.eye(INPUTS + NUMBERS.size, INPUTS)
    for op, count in batches:
        arity, value, partials = REFERENCE[op]
        operands = []
        for place in range(arity):
            usable = (np.abs(values) < 5) & (np.abs(jacobian).max(axis=1) < 100)
            if op in POSITIVE or (op == Op.DIVIDE and place == 1):
                usable &= values > 0.2
            if op in (Op.LESS, Op.MAXIMUM, Op.ABS) or (op == Op.SELECT and place == 0):
                usable[INPUTS + NUMBERS.size :] = False  # so that no rounding error decides a tie
            pool = np.flatnonzero(usable)
            layouts = [np.resize(pool[-count:], count), np.full(count, random.choice(pool))]
            layouts += [random.choice(pool, count), random.choice(pool[: INPUTS + NUMBERS.size], count)]
            operands.append(layouts[random.integers(4)])
        arguments = [values[steps] for steps in operands]
        parts = zip(partials(*arguments), operands, strict=True)
        slopes = sum(np.reshape(partial, (-1, 1)) * jacobian[steps] for partial, steps in parts)
        tape, _ = tape.append(op, *operands)
        values, jacobian = np.append(values, value(*arguments)), np.vstack([jacobian, slopes])
    return Tape(**dict(tape)), point, values, jacobian


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


@seeded
@given(BATCHES, st.integers(0, 1000))
def test_values_slopes_and_gradients_are_the_reference_s(batches, seed):
    random = np.random.default_rng(seed)
    tape, point, values, jacobian = random_tape(batches, random)
    outputs = random.choice(values.size, 20) if seed % 2 else np.arange(values.size)
    function, direction = Function(tape, outputs), random.normal(size=INPUTS)
    points, weights = np.array([point + 1, point]), random.normal(size=(2, outputs.size)) / outputs.size
    np.testing.assert_allclose(function(points)[1], values[outputs], rtol=1e-10, atol=1e-10)
    assert_close(function.along(points, direction)[:, 1], [values[outputs], jacobian[outputs] @ direction])
    assert_close(function.gradients(point, weights), weights @ jacobian[outputs])
    # A step has one value, to the last bit, whether it is computed in a run or alone.
    assert Function(tape, outputs[-1:])(points)[1, 0] == function(points)[1, -1]


@seeded
@given(BATCHES, st.integers(0, 1000))
def test_a_weighted_total_is_the_sum_of_its_terms(batches, seed):
    random = np.random.default_rng(seed)
    tape, point, values, jacobian = random_tape(batches, random)
    terms = random.choice(values.size, 30)
    function, weights = weighted_total(tape, terms)
    total = function.total_with_gradient(weights)
    total(point + 1)
    assert_close(np.append(*total(point)), np.append(values[terms].sum(), jacobian[terms].sum(axis=0)))


def test_a_normal_s_terms_take_three_steps_for_each_row():
    outcomes = np.linspace(2, 3, 100)
    tape, rows = leaves(2, np.append(outcomes, -0.5)), np.arange(2, 102)
    tape, gaps = tape.append(Op.SUBTRACT, rows, 0)
    tape, scores = tape.append(Op.DIVIDE, gaps, 1)
    tape, squares = tape.append(Op.MULTIPLY, scores, scores)
    tape, halves = tape.append(Op.MULTIPLY, 102, squares)
    tape, log = tape.append(Op.LOG, np.array([1]))
    tape, terms = tape.append(Op.SUBTRACT, halves, log)
    function, weights = weighted_total(tape, terms)
    assert np.count_nonzero(function.tape.codes > Op.CONSTANT) == 3 * 100 + 1
    assert sorted(set(weights)) == [-100, -0.5, 1]


@pytest.mark.parametrize("number", [-np.inf, np.nan])
def test_a_total_keeps_a_term_that_is_not_finite(number):
    tape, terms = leaves(1, np.array([number])).append(Op.ADD, np.array([0]), 1)
    function, weights = weighted_total(tape, terms)
    np.testing.assert_equal(function.total_with_gradient(weights)(np.ones(1))[0], number)


@pytest.mark.parametrize("count", [1, 40])
def test_a_branch_that_is_not_taken_stays_out_of_the_derivatives(count):
    tape, inputs = leaves(count, np.zeros(1)), np.arange(count)
    tape, logs = tape.append(Op.LOG, inputs)
    tape, squares = tape.append(Op.MULTIPLY, logs, logs)
    tape, positive = tape.append(Op.LESS, count, inputs)
    tape, outputs = tape.append(Op.SELECT, positive, squares, inputs)
    function, point = Function(tape, outputs), -np.ones(count)
    assert (function.total_with_gradient()(point)[1] == 1).all()
    assert (function.along(point[None], np.ones(count))[1] == 1).all()


@pytest.mark.parametrize("op", [Op.EXP, Op.LOG, Op.SIGMOID, Op.LOG1P, Op.SOFTPLUS])
def test_exponentials_and_logarithms_are_right_to_the_last_digits_over_the_whole_range(op):
    random = np.random.default_rng(0)
    edges = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 5e-324, 709.78, 709.79, -745.1, -745.2, 1.7e308]
    every_size = random.integers(0, 2**64, 20_000, np.uint64).view(float)
    near = [random.uniform(-760, 760, 20_000), random.normal(size=20_000), random.normal(1, 1e-6, 1000)]
    numbers = np.concatenate([edges, every_size, *near])
    tape, outputs = leaves(0, numbers).append(op, np.arange(numbers.size))
    with np.errstate(all="ignore"):
        expected = REFERENCE[op][1](numbers)
    np.testing.assert_allclose(
        Function(tape, outputs)(np.zeros((1, 0)))[0], expected, rtol=9e-16, atol=1e-322
    )


def test_arrays_of_the_wrong_size_never_reach_the_loops():
    function = Function(leaves(3, NUMBERS), np.arange(4))
    for call in (
        lambda: function(np.zeros((1, 2))),
        lambda: function.along(np.zeros((1, 3)), np.zeros(2)),
        lambda: function.total_with_gradient()(np.zeros(2)),
        lambda: function.gradients(np.zeros(3), np.zeros((1, 3))),
    ):
        with pytest.raises(ValueError, match=" has "):
            call()
