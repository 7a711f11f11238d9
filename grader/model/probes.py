"""The points at which two models are compared. All of them follow from a few random anchors."""

from functools import cached_property
from typing import Literal

import numpy as np

from grader.model.traced import Distribution
from grader.records import Record

Support = Literal["real", "positive", "ordered", "bounded"]

_FAR_VALUES = {
    "real": (-60, -7, 7, 60),
    "ordered": (-60, -7, 7, 60),
    "positive": (1e-6, 1e-2, 12, 200),
    "bounded": (-0.97, 0.02, 0.97),
}


class Parameter(Record):
    """A named parameter of a reference model."""

    name: str
    shape: tuple[int, ...]
    coords: dict[str, list[str | int | float]] = {}
    support: Support = "real"
    clusters: bool = False  # the order of its elements is arbitrary
    parents: list[str] = []  # the parameters in its prior
    centre: str | None = None
    scale: str | None = None
    law: Distribution = Distribution(family="")

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))


def spans(blocks: list[Parameter]) -> dict[str, slice]:
    ends = np.cumsum([block.size for block in blocks]).tolist()
    return {block.name: slice(end - block.size, end) for block, end in zip(blocks, ends, strict=True)}


Moves = tuple[np.ndarray, list[str]]  # points, and the one block that each of them moves


class Probes:
    def __init__(self, blocks: list[Parameter], anchors: np.ndarray) -> None:
        self.blocks, self.anchors, self.spans = blocks, anchors.astype(float), spans(blocks)

    def _moved(self, base: np.ndarray, moves: list[tuple[Parameter, np.ndarray | float]]) -> Moves:
        points = np.tile(base, (len(moves), 1))
        for point, (block, values) in zip(points, moves, strict=True):
            point[self.spans[block.name]] = values
        return points, [block.name for block, _ in moves]

    def _of(self, block: Parameter, anchor: int = 0) -> np.ndarray:
        return self.anchors[anchor, self.spans[block.name]]

    @cached_property
    def near(self) -> Moves:
        """The anchors, and then moves of one block from the first, which show the term that differs."""
        points, names = self._moved(
            self.anchors[0], [(b, self._of(b, k)) for b in self.blocks for k in (1, 2)]
        )
        return np.concatenate([self.anchors, points]), [""] * len(self.anchors) + names

    @cached_property
    def far(self) -> Moves:
        """The prior's tails, where a truncation shows. The likelihood is all rounding there."""
        moves = []
        for block in self.blocks:
            values = self._of(block)
            for far in _FAR_VALUES[block.support]:
                scaled = block.support in ("positive", "bounded")
                moves.append(
                    (block, values * far / np.abs(values).max() if scaled else values - values.mean() + far)
                )
        return self._moved(self.anchors[0], list(moves))

    @cached_property
    def forbidden(self) -> Moves:
        """Points that the reference rules out."""
        return self._moved(
            self.anchors[0],
            [(b, -self._of(b) if b.support == "positive" else self._of(b)[::-1])
             for b in self.blocks if b.support in ("positive", "ordered")],
        )  # fmt: skip

    @cached_property
    def tied(self) -> np.ndarray:
        """A point at which parameters of a kind are equal, and then two moves of each block.

        How the likelihood responds to a move depends neither on names nor on the order of clusters.
        """
        base = self.anchors[0].copy()
        for block in self.blocks:
            if block.support in ("real", "positive"):
                base[self.spans[block.name]] = 0.8 * (block.support == "positive")
        moves = [
            (
                b,
                base[self.spans[b.name]] * (1 - step / 2)
                if b.support == "bounded"
                else base[self.spans[b.name]] + step,
            )
            for b in self.blocks
            for step in (0.4, 0.15)
        ]
        return np.concatenate([base[None], self._moved(base, list(moves))[0]])

    @cached_property
    def extreme(self) -> np.ndarray:
        """The tied point, then with the intercepts at -8 and at 8, where a clipped link shows."""
        block = max(
            (b for b in self.blocks if b.support in ("real", "ordered")), key=lambda b: b.size, default=None
        )
        base = self.tied[0]
        moves = [(block, base[self.spans[block.name]] + far) for far in (-8, 8) if block]
        return np.concatenate([base[None], self._moved(base, list(moves))[0]])

    @cached_property
    def indexed(self) -> list[Parameter]:
        """The vectors of effects, in the order in which their elements can be told apart."""
        vectors = [block for block in self.blocks if block.size > 1 and block.support == "real"]
        return sorted(vectors, key=lambda block: (block.clusters, block.size))

    def flat(self, block: Parameter) -> np.ndarray:
        """Points at which this vector and those after it are flat, so that their order is no matter."""
        points = np.tile(self.anchors[0], (3, 1))
        for later in self.indexed[self.indexed.index(block) :]:
            points[:, self.spans[later.name]] = 0.1
        points[:, self.spans[block.name]] = [[0.1], [0.6], [-0.7]]
        return points


def differ(found: np.ndarray, expected: np.ndarray, size: np.ndarray | float = 0) -> np.ndarray:
    """Which changes of a log density differ by more than rounding. `size` is what was subtracted."""
    with np.errstate(invalid="ignore"):
        return ~(np.abs(found - expected) <= 1e-6 + 1e-6 * np.abs(expected) + 1e-11 * np.abs(size))
