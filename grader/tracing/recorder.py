"""Arrays whose arithmetic is written on a tape instead of being done."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.model.tape import MAX_CONSTANTS, MAX_INPUTS, MAX_STEPS, Op, Tape, operand_rows

MAX_ELEMENTS = 8_000_000


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Steps:
    """An array that depends on free variables. Each element is a step of the tape."""

    index: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.index.shape

    def __getitem__(self, where: Any) -> "Steps":
        return Steps(np.asarray(self.index[where]))


Operand = Steps | np.ndarray


def broadcast(value: Operand, shape: tuple[int, ...]) -> Operand:
    """Broadcasts without copying, since the result can be far larger than the array."""
    if value.shape == shape:
        return value
    return (
        Steps(np.broadcast_to(value.index, shape))
        if isinstance(value, Steps)
        else np.broadcast_to(value, shape)
    )


def check_size(*shapes: tuple[int, ...]) -> None:
    shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    if math.prod(shape) > MAX_ELEMENTS:
        raise TooLarge(f"an array of shape {shape}")


def _distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives the place of each distinct row's first occurrence, and for every row which of those it equals.

    For the rows B, A, B these are [0, 1] and [0, 1, 0]. Unlike `np.unique`, it keeps the rows' order.
    """
    places = np.arange(len(rows))
    keys, span = np.zeros(len(rows), np.int64), 1  # a number for each row, from 0 to below `span`
    for column in rows.T:
        if (column[1:] > column[:-1]).all():  # then no two rows are equal
            return places, places
        low, high = int(column.min()), int(column.max())
        if span * (high - low + 1) >= 2**63:  # the keys would overflow, so their ranks replace them
            keys, span = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, span = keys * (high - low + 1) + (column - low), span * (high - low + 1)
    if span > 16 * len(rows):  # a table with an entry for each possible key would be too large
        keys, span = np.unique(keys, return_inverse=True)[1], len(rows)
    first_by_key = np.full(span, len(rows))
    np.minimum.at(first_by_key, keys, places)
    first = first_by_key[keys]
    is_first = first == places
    return places[is_first], (is_first.cumsum() - 1)[first]


class Recorder:
    def __init__(self) -> None:
        self._batches: list[tuple[int, np.ndarray]] = []
        self._known: dict[tuple[int, bytes], np.ndarray] = {}
        self._constants: dict[float, int] = {}  # each number's step
        self._numbers: list[np.ndarray] = []
        self._slots = 0
        self._length = 0
        self._inputs = 0

    def inputs(self, shape: tuple[int, ...]) -> Steps:
        first, self._inputs = self._inputs, self._inputs + int(np.prod(shape))
        if self._inputs > MAX_INPUTS:
            raise TooLarge(f"more than {MAX_INPUTS:,} parameters")
        return Steps(self._write(Op.INPUT, operand_rows((np.arange(first, self._inputs),))).reshape(shape))

    def index(self, value: Operand) -> np.ndarray:
        """Gives the step that holds each element. Plain numbers are first put on the tape as constants."""
        if isinstance(value, Steps):
            return value.index
        numbers = np.asarray(value, dtype=float)
        if numbers.size == 1:
            return np.full(numbers.shape, self._constant_steps([numbers.item()])[0], np.int32)
        first, places = _distinct_rows(np.unique(numbers, return_inverse=True)[1].reshape(-1, 1))
        steps = self._constant_steps(numbers.ravel()[first].tolist())
        return np.array(steps, np.int32)[places].reshape(numbers.shape)

    def _constant_steps(self, numbers: list[float]) -> list[int]:
        if new := [number for number in numbers if number not in self._constants]:
            slots = self._store(np.array(new)) + np.arange(len(new))
            self._constants.update(
                zip(new, self._write(Op.CONSTANT, operand_rows((slots,))).tolist(), strict=True)
            )
        return [self._constants[number] for number in numbers]

    def _store(self, numbers: np.ndarray) -> int:
        """Adds to the tape's constants, and gives the place of the first."""
        if self._slots + numbers.size > MAX_CONSTANTS:
            raise TooLarge(f"more than {MAX_CONSTANTS:,} numbers")
        self._numbers.append(numbers)
        self._slots += numbers.size
        return self._slots - numbers.size

    def whole_array(
        self, op: int, shape: tuple[int, ...], run: list[np.ndarray], data: np.ndarray | None = None
    ) -> np.ndarray:
        """Records a step of `model/algebra.py` on the steps in `run`, and gives its last array's results."""
        sources = np.concatenate([part.ravel() for part in run])
        numbers = np.concatenate([shape, [] if data is None else data.ravel()], dtype=float)
        key = (op, numbers.tobytes() + sources.tobytes())
        if key not in self._known:
            constant = self._write(Op.CONSTANT, operand_rows((np.array([self._store(numbers)]),)))
            before = self._length - 1 + np.arange(sources.size)
            packs = self._write(Op.PACK, operand_rows((sources, before)))
            step = self._write(op, operand_rows((packs[:1], packs[-1:], constant)))
            self._known[key] = self._write(Op.UNPACK, operand_rows((packs[-run[-1].size :], step, step)))
        return self._known[key].reshape(run[-1].shape)

    def apply(self, op: int, *values: Operand | float) -> Steps:
        """Records an elementwise operation.

        Elements with equal operands share a step, so rows with the same predictors cost as much as one.
        """
        operands = tuple(self.index(value) for value in values)  # type: ignore[arg-type]
        shape = np.broadcast(*operands).shape
        check_size(shape)
        if op in (Op.ADD, Op.MULTIPLY) and len(shape) - shape.count(1) > 1:
            # In a fixed order, so that the two halves of a symmetric matrix share their steps.
            operands = np.minimum(*operands), np.maximum(*operands)
        rows = operand_rows(operands)
        key = (op, rows.tobytes())
        if key not in self._known:
            if len(rows) > 1:
                first, places = _distinct_rows(rows[:, : len(operands)])
                self._known[key] = self._write(op, rows[first])[places]
            else:
                self._known[key] = self._write(op, rows)
        return Steps(self._known[key].reshape(shape))

    def move(self, function: Callable[..., Any], *values: Operand) -> Steps:
        """Applies a NumPy function that only rearranges elements."""
        return Steps(np.asarray(function(*map(self.index, values)), np.int32))

    def select(self, condition: Operand, chosen: Operand | float, otherwise: Operand | float) -> Steps:
        if isinstance(condition, Steps):
            return self.apply(Op.SELECT, condition, chosen, otherwise)
        return self.move(lambda a, b: np.where(condition, a, b), chosen, otherwise)  # type: ignore[arg-type]

    def reduce(self, op: int, value: Operand, axes: tuple[int, ...], empty: float = 0) -> Steps:
        index = self.index(value)
        kept = [size for axis, size in enumerate(index.shape) if axis not in axes]
        length = int(np.prod([index.shape[axis] for axis in axes]))
        rows = np.moveaxis(index, axes, range(len(axes))).reshape(length, *kept)
        if op in (Op.MINIMUM, Op.MAXIMUM) and not kept:
            rows = np.unique(rows)
        while len(rows) > 1:
            half = len(rows) // 2
            pairs = self.apply(op, Steps(rows[:half]), Steps(rows[half : 2 * half]))
            rows = np.concatenate([pairs.index, rows[2 * half :]])
        return Steps(np.asarray(rows[0]) if length else self.index(np.full(kept, empty)))

    def _write(self, op: int, rows: np.ndarray) -> np.ndarray:
        if self._length + len(rows) > MAX_STEPS:
            raise TooLarge(f"more than {MAX_STEPS:,} operations")
        first, self._length = self._length, self._length + len(rows)
        self._batches.append((op, rows))
        return np.arange(first, self._length, dtype=np.int32)

    def finish(self) -> Tape:
        ops, rows = [op for op, _ in self._batches], [rows for _, rows in self._batches]
        return Tape.model_construct(
            codes=np.repeat(np.array(ops, np.uint8), list(map(len, rows))),
            operands=np.concatenate([np.zeros((0, 3), np.int32), *rows]),
            constants=np.concatenate([np.zeros(0), *self._numbers]),
            inputs=self._inputs,
        )
