"""Some steps of a tape, as a function of its inputs."""

from collections.abc import Callable

import numpy as np

from grader.model import kernels
from grader.model.budget import spend
from grader.model.tape import Op, Tape


class Function:
    def __init__(self, tape: Tape, outputs: np.ndarray) -> None:
        self.tape, self.outputs = tape.computing(outputs)
        self.cost = self.tape.cost
        # Unsigned, so that the loops need not allow for an index that counts from the end.
        self._program = (self.tape.codes, self.tape.operands.view(np.uint32), self.tape.constants)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """One row of outputs for each row of inputs."""
        return self._evaluate(points, np.zeros(self.tape.inputs), 1)[0]

    def along(self, points: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The outputs, and their derivatives in one direction."""
        return self._evaluate(points, direction, 2)

    def _evaluate(self, points: np.ndarray, direction: np.ndarray, kinds: int) -> np.ndarray:
        points = np.ascontiguousarray(points, dtype=float)
        if points.shape[1:] != direction.shape or direction.shape != (self.tape.inputs,):
            raise ValueError(f"the tape has {self.tape.inputs} inputs, not {points.shape[1:]}")
        spend(kinds**2 * len(points) * self.cost, kinds * len(points) * self.outputs.size)
        results = np.empty((kinds, len(points), self.outputs.size))
        work = np.empty((2, self.tape.codes.size))
        kernels.evaluate(*self._program, self.outputs, points, direction, work, results)
        return results

    def total_with_gradient(self) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
        """The sum of the outputs, as a sampler wants it."""
        (codes, operands, constants), inputs = self._program, self.tape.inputs
        weights, work = self._multiplicities(), np.empty((2, codes.size))

        def total(point: np.ndarray) -> tuple[float, np.ndarray]:
            gradient = np.zeros(inputs)
            return kernels.gradient(codes, operands, constants, weights, point, work, gradient), gradient

        return total

    def _multiplicities(self) -> np.ndarray:
        return np.bincount(self.outputs, minlength=self.tape.codes.size).astype(float)

    def gradients(self, point: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each row of `weights`, the gradient of the outputs' weighted sum."""
        spend(2 * len(weights) * self.cost, weights.size)
        results, work = np.zeros((len(weights), self.tape.inputs)), np.empty((2, self.tape.codes.size))
        for row, result in zip(weights, results, strict=True):
            by_step = np.bincount(self.outputs, row, self.tape.codes.size)
            kernels.gradient(*self._program, by_step, np.ascontiguousarray(point, float), work, result)
        return results

    def used_inputs(self) -> np.ndarray:
        """For each input, whether any output depends on it."""
        used = np.zeros(self.tape.inputs, bool)
        used[self.tape.operands[self.tape.codes == Op.INPUT, 0]] = True
        return used

    def pattern(self) -> np.ndarray:
        """For each output and input, whether the one depends on the other."""
        spend(self.tape.codes.size * self.tape.inputs / 64, self.outputs.size * self.tape.inputs)
        marks = np.empty(self.tape.codes.size, np.int64)
        words = np.zeros((self.outputs.size, self.tape.inputs // 64 + 1), "<i8")
        for word in range(words.shape[1]):
            kernels.mark_inputs(self.tape.codes, self.tape.operands, 64 * word, marks)
            words[:, word] = marks[self.outputs]
        return np.unpackbits(words.view(np.uint8), axis=1, count=self.tape.inputs, bitorder="little").view(
            bool
        )


class NativeDensity:
    """The sum of a function's outputs and its gradient, for compiled code to call at most `calls` times.

    The addresses hold for as long as this object lives.
    """

    def __init__(self, function: Function, calls: int) -> None:
        tape = function.tape
        self._counts = np.array([tape.codes.size, tape.constants.size, calls], np.int64)
        arrays = (self._counts, *function._program, function._multiplicities())
        self._arrays = [np.ascontiguousarray(array) for array in arrays]
        self._addresses = np.array([array.ctypes.data for array in self._arrays], np.uintp)
        self.data_address = self._addresses.ctypes.data
        self._functions = kernels.c_functions()
        self.gradient_address, self.copy_address = (each.address for each in self._functions)

    @property
    def exhausted(self) -> bool:
        return bool(self._counts[2] < 0)


def load_kernels() -> None:
    """Compiles the loops, or reads them from Numba's cache."""
    tape = Tape(
        codes=np.zeros(1, np.uint8), operands=np.zeros((1, 3), np.int32), constants=np.zeros(0), inputs=1
    )
    function = Function(tape, np.zeros(1, np.int32))
    function(np.zeros((1, 1)))
    function.pattern()
