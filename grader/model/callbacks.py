"""The steps that the compiled loops hand back to Python, which has NumPy and SciPy do them."""

import ctypes
from functools import cache, lru_cache
from typing import Any

import numpy as np

from grader.model.algebra import VALUES, run_step
from grader.model.operations import DATA_PRODUCT, FIRST_LIBRARY_CODE
from grader.model.tape import LIBRARY_FUNCTIONS, SHAPE_SIZE, run_length
from grader.model.walks import LONGEST_RUN

_ANY_LENGTH: Any = ctypes.c_double * 2**27  # one type for all views, since making a type is slow
_Shape: Any = ctypes.c_char * (8 * SHAPE_SIZE)
_BOTH_WAYS = np.array([[1.0], [-1.0]])


@np.errstate(all="ignore")
def call_back(
    code: int, task: int, count: int, varying: int, first: int, second: int, third: int, last: int
) -> None:
    """Does a run of `count` steps. `varying` has a bit for each operand that is no constant.

    The other numbers are addresses, whose meaning depends on the code.
    """
    if code < FIRST_LIBRARY_CODE:
        _whole_array(code, task, first, second, third)
    else:
        _library_function(code, task, count, varying, (first, second, third), last)


def _whole_array(code: int, task: int, shape_at: int, values_at: int, others_at: int) -> None:
    stored = _Shape.from_address(shape_at).raw
    shape, data, values, others = _arrays(code, stored, shape_at, values_at, others_at)
    # Skipping zeros also keeps out the NaN of a branch that is not taken.
    if task == VALUES or others[-1] or others.any():
        run_step(code, task, shape, data, values, others)


@lru_cache(maxsize=256)
def _arrays(
    code: int, stored: bytes, shape_at: int, values_at: int, others_at: int
) -> tuple[tuple[int, ...], np.ndarray, np.ndarray, np.ndarray]:
    """Gives a step's shape, and views of its data and its run. A sampler asks for the same ones each time."""
    rows, inner, _ = shape = tuple(map(int, np.frombuffer(stored)))
    data = _view(shape_at + len(stored), rows * inner * (code == DATA_PRODUCT))
    length = int(run_length(code, *shape))
    return shape, data, _view(values_at, length), _view(others_at, length)


def _library_function(
    code: int, task: int, count: int, varying: int, operands_at: tuple[int, ...], results_at: int
) -> None:
    """Writes the values, or else the partial derivatives by each operand that varies."""
    function = _function(code)
    operands = [_view(each, count) for each in operands_at[: function.nin]]
    if task == VALUES:
        function(*operands, out=_view(results_at, count))
        return
    partials = _view(results_at, 3 * LONGEST_RUN).reshape(3, -1)[:, :count]
    partials[function.nin :] = 0
    for place, x in enumerate(operands):
        if not varying >> place & 1:
            continue
        h = 1e-6 * np.abs(x) + 1e-12  # a central difference, whose step keeps the argument's sign
        above, below = function(*operands[:place], x + _BOTH_WAYS * h, *operands[place + 1 :])
        partials[place] = (above - below) / (2 * h)


@cache
def _function(code: int) -> np.ufunc:
    import scipy.special

    name = LIBRARY_FUNCTIONS[code - FIRST_LIBRARY_CODE]
    function: np.ufunc = getattr(scipy.special, name, None) or getattr(np, name)
    return function


def _view(address: int, length: int) -> np.ndarray:
    return np.ndarray(length, float, _ANY_LENGTH.from_address(address))
