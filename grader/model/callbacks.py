"""The steps that the compiled loops hand back to Python, which has NumPy and SciPy do them."""

import ctypes

import numpy as np

from grader.model.algebra import VALUES, run_step
from grader.model.operations import DATA_PRODUCT, FIRST_LIBRARY_CODE
from grader.model.tape import LIBRARY_FUNCTIONS, SHAPE_SIZE, run_length
from grader.model.walks import LONGEST_RUN

_ANY_LENGTH = ctypes.c_double * 2**27  # one type for all views, since making a type is slow


def call_back(code: int, task: int, count: int, first: int, second: int, third: int, last: int) -> None:
    """Does a run of `count` steps. The other numbers are addresses, whose meaning depends on the code."""
    with np.errstate(all="ignore"):
        if code < FIRST_LIBRARY_CODE:
            _whole_array(code, task, first, second, third)
        else:
            _library_function(code, task, [_view(each, count) for each in (first, second, third)], last)


def _whole_array(code: int, task: int, shape_at: int, values_at: int, others_at: int) -> None:
    rows, inner, _ = shape = tuple(map(int, _view(shape_at, SHAPE_SIZE).tolist()))
    data = _view(shape_at, SHAPE_SIZE + rows * inner * (code == DATA_PRODUCT))[SHAPE_SIZE:]
    length = run_length(code, *shape)
    others = _view(others_at, length)
    # Skipping zeros also keeps out the NaN of a branch that is not taken.
    if task == VALUES or others[-1] or others.any():
        run_step(code, task, shape, data, _view(values_at, length), others)


def _library_function(code: int, task: int, operands: list[np.ndarray], results_at: int) -> None:
    """Writes the values, or else the partial derivatives by each operand."""
    import scipy.special

    name, count = LIBRARY_FUNCTIONS[code - FIRST_LIBRARY_CODE], operands[0].size
    function = getattr(scipy.special, name, None) or getattr(np, name)
    used = operands[: function.nin]
    if task == VALUES:
        _view(results_at, count)[:] = function(*used)
        return
    partials = _view(results_at, 3 * LONGEST_RUN).reshape(3, -1)[:, :count]
    partials[len(used) :] = 0
    for place, x in enumerate(used):
        h = 1e-6 * np.abs(x) + 1e-12  # a central difference, whose step keeps the argument's sign
        above, below = (function(*used[:place], moved, *used[place + 1 :]) for moved in (x + h, x - h))
        partials[place] = (above - below) / (2 * h)


def _view(address: int, length: int) -> np.ndarray:
    return np.frombuffer(memoryview(_ANY_LENGTH.from_address(address)), float, length)
