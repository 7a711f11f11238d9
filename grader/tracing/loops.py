"""Puts PyTensor's `scan` on a tape, by tracing its body once for each step."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tracing.elementwise import Unsupported
from grader.tracing.recorder import Operand, Recorder, Steps, TooLarge

# Steps times the operations in the body. Tracing this many takes a few seconds.
MAX_UNROLLED = 100_000

Body = Callable[[list[Any]], list[Any]]


def unrolled(tape: Recorder, op: Any, values: list[Any], body: Body) -> list[Any]:
    """Gives the outputs of a scan. `body` traces one step, from its inputs to its outputs.

    A scan's inputs are its length, its sequences, a buffer for each output that later steps look back
    at, the states of which only the last is kept, the lengths of the other outputs, and its constants.
    """
    info = op.info
    if info.n_mit_mot:
        raise Unsupported("the gradient of a scan")
    if isinstance(values[0], Steps):
        raise Unsupported("a scan whose length depends on a parameter")
    length = int(values[0])
    if length * len(op.fgraph.apply_nodes) > MAX_UNROLLED:
        raise TooLarge(f"a scan of {length:,} steps")

    taps = [*info.mit_sot_in_slices, *info.sit_sot_in_slices]
    buffers = [*op.outer_mitsot(values), *op.outer_sitsot(values)]
    # A buffer starts with the initial values, as many as its furthest tap looks back.
    histories = [
        [buffer[place, ...] for place in range(-min(lags))]
        for buffer, lags in zip(buffers, taps, strict=True)
    ]
    histories += [[] for _ in range(info.n_nit_sot)]
    states, constants = op.outer_untraced_sit_sot(values), op.outer_non_seqs(values)
    for step in range(length):
        current = [sequence[step, ...] for sequence in op.outer_seqs(values)]
        earlier = [history[lag] for history, lags in zip(histories, taps, strict=False) for lag in lags]
        results = body([*current, *earlier, *states, *constants])
        for history, result in zip(histories, results, strict=False):
            history.append(result)
        states = results[len(histories) : len(histories) + len(states)]
        if info.as_while and isinstance(results[-1], Steps):
            raise Unsupported("a scan that stops on a condition on a parameter")
        if info.as_while and results[-1]:
            break
    return [*(stacked(tape, history) for history in histories), *states]


def stacked(tape: Recorder, parts: list[Operand]) -> Operand:
    """Joins arrays along a new first axis. The result is a plain array if all of them are."""
    if any(isinstance(part, Steps) for part in parts):
        return tape.move(lambda *indices: np.stack(indices), *parts)
    return np.array(parts)
