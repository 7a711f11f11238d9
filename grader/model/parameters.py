"""The named parameters of a reference model: their shapes, their supports and their parents."""

import math
from typing import Literal

import numpy as np
from pydantic import ConfigDict

from grader.records import Record

# An "interval" has fixed bounds. A "bounded" parameter has bounds that are not known as numbers, such as
# a correlation from a Cholesky factor. The last three have elements that the others determine.
Support = Literal[
    "real", "positive", "interval", "bounded", "ordered", "simplex", "sum to zero", "correlation"
]


class Parameter(Record):
    model_config = ConfigDict(extra="ignore")  # format 1 also kept the prior's wording here

    name: str
    shape: tuple[int, ...]
    coords: dict[str, list[str | int | float]] = {}
    support: Support = "real"
    lower: list[float] = []  # an interval's bounds, for each element
    upper: list[float] = []
    determined: list[int] = []  # the elements that follow from the others, such as a simplex's last
    clusters: bool = False  # the order of its elements is arbitrary
    parents: list[str] = []  # the parameters in its prior
    centre: str | None = None  # the parent that is its mean
    scale: str | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def free(self) -> np.ndarray:
        """For each element, whether it can be set apart from the others."""
        return (
            ~np.isin(np.arange(self.size), self.determined) if self.determined else np.ones(self.size, bool)
        )


def spans(parameters: list[Parameter]) -> dict[str, slice]:
    """Where each parameter lies in a point, which holds them all one after another."""
    ends = np.cumsum([parameter.size for parameter in parameters], dtype=int).tolist()
    return {each.name: slice(end - each.size, end) for each, end in zip(parameters, ends, strict=True)}


def parents_first(parameters: list[Parameter]) -> list[Parameter]:
    by_name = {parameter.name: parameter for parameter in parameters}

    def depth(parameter: Parameter) -> int:
        return 1 + max((depth(by_name[name]) for name in parameter.parents if name in by_name), default=0)

    return sorted(parameters, key=depth)
