"""The compiled loops that run a tape. They are compiled once, whatever the model."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys

from grader.model.algebra import ADJOINTS, SLOPES, VALUES, run_step
from grader.model.tape import LIBRARY_FUNCTIONS, Op

(
    INPUT, CONSTANT, COPY, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATE, ABS, SQRT, EXP, EXPM1, LOG, LOG1P,
    SIGMOID, SOFTPLUS, LOG_GAMMA, ERF, ERFC, LESS, LESS_EQUAL, EQUAL, MAXIMUM, MINIMUM, SELECT, MULTIPLY_ADD,
    SINH, ERFCX, TAN, PACK, UNPACK, CHOLESKY, SOLVE, PRODUCT, DATA_PRODUCT,
) = map(int, Op)  # fmt: skip
FIRST_LIBRARY_CODE = len(Op)


class _QuickCache(FunctionCache):
    """Loads compiled code without first importing all that Numba could compile, SciPy among it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    # Without reference counting, passing an array to a function costs nothing.
    compiled = numba.njit(error_model="numpy", _nrt=False)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = _QuickCache(function)
    return compiled


inlined = numba.njit(cache=True, error_model="numpy", forceinline=True)


def _library(code: int, x: float, y: float, z: float) -> float:
    import scipy.special

    name = LIBRARY_FUNCTIONS[code - FIRST_LIBRARY_CODE]
    function = getattr(scipy.special, name, None) or getattr(np, name)
    with np.errstate(all="ignore"):
        return float(function(*(x, y, z)[: function.nin]))


@numba.njit(cache=True)
def _rare(code: int, x: float, y: float, z: float) -> float:
    if code == LOG_GAMMA:
        return math.lgamma(x)
    if code == TAN:
        return math.tan(x)
    if code == ERFCX:  # past 25, erfc underflows and the series is exact to ten digits
        tail = 1 / (2 * x * x)
        series = (1 - tail * (1 - 3 * tail * (1 - 5 * tail))) / (x * math.sqrt(math.pi))
        return math.exp(x * x) * math.erfc(x) if x < 25 else series
    with numba.objmode(result="float64"):
        result = _library(code, x, y, z)
    return result  # noqa: RET504 (a block in object mode cannot return)


@numba.njit(cache=True)
def _call_algebra(code: int, task: int, shape_at: int, values_at: int, others_at: int) -> None:
    with numba.objmode():
        run_step(code, task, shape_at, values_at, others_at)


@kernel
def _whole_array(
    code: int, task: int, step: int, operands: np.ndarray, constants: np.ndarray,
    values: np.ndarray, others: np.ndarray,
) -> None:  # fmt: skip
    first, shape = operands[step, 0], operands[operands[step, 2], 0]
    shape_at, values_at, others_at = constants[shape:].ctypes, values[first:].ctypes, others[first:].ctypes
    _call_algebra(code, task, shape_at.data, values_at.data, others_at.data)


@inlined
def _value(code: int, x: float, y: float, z: float) -> float:
    if code == ADD:
        return x + y
    if code == MULTIPLY:
        return x * y
    if code == SUBTRACT:
        return x - y
    if code == SELECT:
        return y if x != 0 else z
    if code == COPY or PACK <= code <= UNPACK:
        return x
    if code == DIVIDE:
        return x / y
    if code == POWER:
        return x**y
    if code == NEGATE:
        return -x
    if code == ABS:
        return abs(x)
    if code == SQRT:
        return math.sqrt(x)
    if code == EXP:
        return math.exp(x)
    if code == EXPM1:
        return math.expm1(x)
    if code == LOG:
        return math.log(x)
    if code == LOG1P:
        return math.log1p(x)
    if code == SIGMOID:
        return 1 / (1 + math.exp(-x))
    if code == SOFTPLUS:
        return max(x, 0.0) + math.log1p(math.exp(-abs(x)))
    if code == ERF:
        return math.erf(x)
    if code == ERFC:
        return math.erfc(x)
    if code == LESS:
        return 1.0 if x < y else 0.0
    if code == LESS_EQUAL:
        return 1.0 if x <= y else 0.0
    if code == EQUAL:
        return 1.0 if x == y else 0.0
    if code == MAXIMUM:
        return y if x < y else x
    if code == MINIMUM:
        return y if y < x else x
    if code == MULTIPLY_ADD:
        return x * y + z
    if code == SINH:
        return math.sinh(x)
    return _rare(code, x, y, z)


@inlined
def _partials(code: int, x: float, y: float, z: float, result: float) -> tuple[float, float, float]:
    if code == ADD:
        return 1.0, 1.0, 0.0
    if code == MULTIPLY:
        return y, x, 0.0
    if code == SUBTRACT:
        return 1.0, -1.0, 0.0
    if code == SELECT:
        return (0.0, 1.0, 0.0) if x != 0 else (0.0, 0.0, 1.0)
    if code == COPY or PACK <= code <= UNPACK:
        return 1.0, 0.0, 0.0
    if code == DIVIDE:
        return 1 / y, -result / y, 0.0
    if code == POWER:
        return y * x ** (y - 1), result * math.log(x) if x > 0 else 0.0, 0.0
    if code == NEGATE:
        return -1.0, 0.0, 0.0
    if code == ABS:
        return math.copysign(1.0, x), 0.0, 0.0
    if code == SQRT:
        return 0.5 / result, 0.0, 0.0
    if code == EXP:
        return result, 0.0, 0.0
    if code == EXPM1:
        return result + 1, 0.0, 0.0
    if code == LOG:
        return 1 / x, 0.0, 0.0
    if code == LOG1P:
        return 1 / (1 + x), 0.0, 0.0
    if code == SIGMOID:
        return result * (1 - result), 0.0, 0.0
    if code == SOFTPLUS:
        return -math.expm1(-result), 0.0, 0.0
    if ERF <= code <= ERFC:
        return (2 if code == ERF else -2) * math.exp(-x * x) / math.sqrt(math.pi), 0.0, 0.0
    if LESS <= code <= EQUAL:
        return 0.0, 0.0, 0.0
    if MAXIMUM <= code <= MINIMUM:
        return (1.0, 0.0, 0.0) if result == x else (0.0, 1.0, 0.0)
    if code == MULTIPLY_ADD:
        return y, x, 1.0
    if code == SINH:
        return math.cosh(x), 0.0, 0.0
    # The rare functions are differenced, with steps that keep an argument's sign.
    h, i, j = 1e-6 * abs(x) + 1e-12, 1e-6 * abs(y) + 1e-12, 1e-6 * abs(z) + 1e-12
    return (
        (_rare(code, x + h, y, z) - _rare(code, x - h, y, z)) / (2 * h),
        (_rare(code, x, y + i, z) - _rare(code, x, y - i, z)) / (2 * i),
        (_rare(code, x, y, z + j) - _rare(code, x, y, z - j)) / (2 * j),
    )


@kernel
def _run(
    codes: np.ndarray, operands: np.ndarray, constants: np.ndarray, point: np.ndarray, values: np.ndarray
) -> None:
    for step in range(codes.size):
        code, first = codes[step], operands[step, 0]
        if code == CONSTANT:
            values[step] = constants[first]
        elif code == INPUT:
            values[step] = point[first]
        elif CHOLESKY <= code <= DATA_PRODUCT:
            values[step] = 0
            _whole_array(code, np.int64(VALUES), step, operands, constants, values, values)
        else:
            values[step] = _value(code, values[first], values[operands[step, 1]], values[operands[step, 2]])


@kernel
def evaluate(
    codes: np.ndarray, operands: np.ndarray, constants: np.ndarray, outputs: np.ndarray,
    points: np.ndarray, direction: np.ndarray, work: np.ndarray, results: np.ndarray,
) -> None:  # fmt: skip
    """Fills `results[0]` with the outputs at each point, and `results[1]`, if there is one, with
    their derivatives along `direction`."""
    values, slopes = work[0], work[1]
    for row in range(len(points)):
        _run(codes, operands, constants, points[row], values)
        if len(results) > 1:
            for step in range(codes.size):
                code, a, b, c = codes[step], operands[step, 0], operands[step, 1], operands[step, 2]
                slopes[step] = direction[a] if code == INPUT else 0.0
                if CHOLESKY <= code <= DATA_PRODUCT:
                    _whole_array(code, np.int64(SLOPES), step, operands, constants, values, slopes)
                elif code > CONSTANT and (slopes[a] != 0 or slopes[b] != 0 or slopes[c] != 0):
                    partials = _partials(code, values[a], values[b], values[c], values[step])
                    for place in range(3):
                        slope = slopes[operands[step, place]]
                        if slope != 0 and partials[place] != 0:
                            slopes[step] += partials[place] * slope
        for kind in range(len(results)):
            for column in range(outputs.size):
                results[kind, row, column] = work[kind, outputs[column]]


@kernel
def gradient(
    codes: np.ndarray, operands: np.ndarray, constants: np.ndarray, weights: np.ndarray,
    point: np.ndarray, work: np.ndarray, result: np.ndarray,
) -> float:  # fmt: skip
    """The weighted sum of all steps at `point`. Its gradient is added to `result`."""
    values, adjoints = work[0], work[1]
    _run(codes, operands, constants, point, values)
    total = 0.0
    for step in range(codes.size):
        adjoints[step] = weights[step]
        if weights[step] != 0:
            total += weights[step] * values[step]
    for step in range(codes.size - 1, -1, -1):
        code, adjoint = codes[step], adjoints[step]
        if CHOLESKY <= code <= DATA_PRODUCT:
            _whole_array(code, np.int64(ADJOINTS), step, operands, constants, values, adjoints)
            continue
        # Skipping zeros also keeps the NaN of a branch not taken out of the gradient.
        if adjoint == 0 or code == CONSTANT:
            continue
        a, b, c = operands[step, 0], operands[step, 1], operands[step, 2]
        if code == INPUT:
            result[a] += adjoint
            continue
        da, db, dc = _partials(code, values[a], values[b], values[c], values[step])
        adjoints[a] += adjoint * da
        if db != 0:
            adjoints[b] += adjoint * db
        if dc != 0:
            adjoints[c] += adjoint * dc
    return total


def _gradient_for_c(size: int, point: Any, result: Any, total: Any, data: Any) -> int:
    """`data` points to the counts and the arrays that `NativeDensity` lays out."""
    counts = numba.carray(data[0], 3, np.int64)
    steps = counts[0]
    counts[2] -= 1
    if counts[2] < 0:
        return -1  # nutpie ends the run on a negative code, and takes a positive one for a divergence
    slopes = numba.carray(result, size)
    for place in range(slopes.size):
        slopes[place] = 0
    total[0] = gradient(
        numba.carray(data[1], steps, np.uint8),
        numba.carray(data[2], (steps, 3), np.uint32),
        numba.carray(data[3], counts[1], np.float64),
        numba.carray(data[4], steps, np.float64),
        numba.carray(point, size),
        np.empty((2, steps)),
        slopes,
    )
    for place in range(slopes.size):
        if not math.isfinite(slopes[place]):
            return 3
    return 0 if math.isfinite(total[0]) else 4


def _copy_for_c(size: int, _same_size: int, point: Any, result: Any, _data: Any) -> int:
    for place in range(size):
        result[place] = point[place]
    return 0


@cache
def c_functions() -> tuple[Any, Any]:
    """Gives the two C functions that nutpie calls: the log density with its gradient, and a draw's copy."""
    size, code = numba.uint64, numba.int64
    numbers, data = numba.types.CPointer(numba.float64), numba.types.CPointer(numba.types.voidptr)
    functions: tuple[Any, Any] = (
        CFunc(_gradient_for_c, ((size, numbers, numbers, numbers, data), code), {}, {}),
        CFunc(_copy_for_c, ((size, size, numbers, numbers, data), code), {}, {}),
    )
    for function in functions:
        function._cache = _QuickCache(function._pyfunc)
        function.compile()
    return functions


@kernel
def mark_needed(codes: np.ndarray, operands: np.ndarray, needed: np.ndarray) -> None:
    for step in range(codes.size - 1, -1, -1):
        if needed[step] and codes[step] > CONSTANT:
            for place in range(3):
                needed[operands[step, place]] = True


@kernel
def copy_needed(
    codes: np.ndarray, operands: np.ndarray, needed: np.ndarray, places: np.ndarray,
    new_codes: np.ndarray, new_operands: np.ndarray,
) -> None:  # fmt: skip
    """Copies the needed steps to a shorter tape, and notes each one's place there."""
    count = 0
    for step in range(codes.size):
        if needed[step]:
            places[step], new_codes[count] = count, codes[step]
            for place in range(3):
                operand = operands[step, place]
                new_operands[count, place] = places[operand] if codes[step] > CONSTANT else operand
            count += 1


@kernel
def mark_downstream(codes: np.ndarray, operands: np.ndarray, marks: np.ndarray) -> None:
    for step in range(codes.size):
        if codes[step] > CONSTANT:
            for place in range(3):
                marks[step] |= marks[operands[step, place]]


@kernel
def mark_inputs(codes: np.ndarray, operands: np.ndarray, first: int, marks: np.ndarray) -> None:
    """Sets a bit of each step's mark for each of the 64 inputs from `first` that it depends on."""
    for step in range(codes.size):
        a, b, c = operands[step, 0], operands[step, 1], operands[step, 2]
        if codes[step] > CONSTANT:
            marks[step] = marks[a] | marks[b] | marks[c]
        else:
            marks[step] = 1 << (a - first) if codes[step] == INPUT and 0 <= a - first < 64 else 0
