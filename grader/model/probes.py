"""The points at which two models are compared. All of them follow from a few random anchors."""

from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import AliasChoices, Field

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
    distribution: Distribution = Field(
        Distribution(family=""), validation_alias=AliasChoices("distribution", "law")
    )

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))


def spans(parameters: list[Parameter]) -> dict[str, slice]:
    ends = np.cumsum([parameter.size for parameter in parameters]).tolist()
    return {
        parameter.name: slice(end - parameter.size, end)
        for parameter, end in zip(parameters, ends, strict=True)
    }


Moves = tuple[np.ndarray, list[str]]  # points, and the one block that each of them moves


class Probes:
    def __init__(self, parameters: list[Parameter], base_points: np.ndarray) -> None:
        self.parameters, self.base_points, self.spans = (
            parameters,
            base_points.astype(float),
            spans(parameters),
        )

    def _moved(self, base: np.ndarray, moves: list[tuple[Parameter, np.ndarray | float]]) -> Moves:
        points = np.tile(base, (len(moves), 1))
        for point, (parameter, values) in zip(points, moves, strict=True):
            point[self.spans[parameter.name]] = values
        return points, [parameter.name for parameter, _ in moves]

    def _of(self, parameter: Parameter, which: int = 0) -> np.ndarray:
        return self.base_points[which, self.spans[parameter.name]]

    @cached_property
    def near(self) -> Moves:
        """The anchors, and then moves of one block from the first, which show the term that differs."""
        points, names = self._moved(
            self.base_points[0], [(b, self._of(b, k)) for b in self.parameters for k in (1, 2)]
        )
        return np.concatenate([self.base_points, points]), [""] * len(self.base_points) + names

    @cached_property
    def far(self) -> Moves:
        """The prior's tails, where a truncation shows. The likelihood is all rounding there."""
        moves = []
        for parameter in self.parameters:
            values = self._of(parameter)
            for far in _FAR_VALUES[parameter.support]:
                scaled = parameter.support in ("positive", "bounded")
                moves.append(
                    (
                        parameter,
                        values * far / np.abs(values).max() if scaled else values - values.mean() + far,
                    )
                )
        return self._moved(self.base_points[0], list(moves))

    @cached_property
    def forbidden(self) -> Moves:
        """Points that the reference rules out."""
        return self._moved(
            self.base_points[0],
            [(b, -self._of(b) if b.support == "positive" else self._of(b)[::-1])
             for b in self.parameters if b.support in ("positive", "ordered")],
        )  # fmt: skip

    @cached_property
    def tied(self) -> np.ndarray:
        """A point at which parameters of a kind are equal, and then two moves of each block.

        How the likelihood responds to a move depends neither on names nor on the order of clusters.
        """
        base = self.base_points[0].copy()
        for parameter in self.parameters:
            if parameter.support in ("real", "positive"):
                base[self.spans[parameter.name]] = 0.8 * (parameter.support == "positive")
        moves = [
            (
                b,
                base[self.spans[b.name]] * (1 - step / 2)
                if b.support == "bounded"
                else base[self.spans[b.name]] + step,
            )
            for b in self.parameters
            for step in (0.4, 0.15)
        ]
        return np.concatenate([base[None], self._moved(base, list(moves))[0]])

    @cached_property
    def extreme(self) -> np.ndarray:
        """The tied point, then with the intercepts at -8 and at 8, where a clipped link shows."""
        parameter = max(
            (b for b in self.parameters if b.support in ("real", "ordered")),
            key=lambda b: b.size,
            default=None,
        )
        base = self.tied[0]
        moves = [(parameter, base[self.spans[parameter.name]] + far) for far in (-8, 8) if parameter]
        return np.concatenate([base[None], self._moved(base, list(moves))[0]])

    @cached_property
    def indexed(self) -> list[Parameter]:
        """The vectors of effects, in the order in which their elements can be told apart."""
        vectors = [
            parameter for parameter in self.parameters if parameter.size > 1 and parameter.support == "real"
        ]
        return sorted(vectors, key=lambda parameter: (parameter.clusters, parameter.size))

    def flat(self, parameter: Parameter) -> np.ndarray:
        """Points at which this vector and those after it are flat, so that their order is no matter."""
        points = np.tile(self.base_points[0], (3, 1))
        for later in self.indexed[self.indexed.index(parameter) :]:
            points[:, self.spans[later.name]] = 0.1
        points[:, self.spans[parameter.name]] = [[0.1], [0.6], [-0.7]]
        return points


def differ(found: np.ndarray, expected: np.ndarray, size: np.ndarray | float = 0) -> np.ndarray:
    """Which changes of a log density differ by more than rounding. `size` is what was subtracted."""
    with np.errstate(invalid="ignore"):
        return ~(np.abs(found - expected) <= 1e-6 + 1e-6 * np.abs(expected) + 1e-11 * np.abs(size))
