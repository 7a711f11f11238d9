"""WAIC on the deviance scale, as the book and R's `loo` compute it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from grader.model.arrays import Array
from grader.records import Record


class Pointwise(Record):
    """Each observation's log predictive density, and the penalty that WAIC or LOO takes from it."""

    lppd: Array
    penalty: Array

    @property
    def deviance(self) -> np.ndarray:
        return -2 * (self.lppd.astype(float) - self.penalty)

    @property
    def total(self) -> float:
        return float(self.deviance.sum())

    @property
    def waic(self) -> float:
        return self.total

    @property
    def standard_error(self) -> float:
        return _error_of_sum(self.deviance)

    @property
    def parameters(self) -> float:
        return float(self.penalty.sum(dtype=float))


@dataclass(frozen=True)
class Chunk:
    """What WAIC needs of some draws, so that the whole matrix never has to be in memory."""

    draws: int
    log_total: np.ndarray
    mean: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, log_likelihood: np.ndarray) -> "Chunk":
        peak, mean = log_likelihood.max(axis=0), log_likelihood.mean(axis=0)
        log_total = peak + np.log(np.exp(log_likelihood - peak).sum(axis=0))
        return cls(len(log_likelihood), log_total, mean, np.square(log_likelihood - mean).sum(axis=0))

    def joined(self, other: "Chunk") -> "Chunk":
        """Gives the chunk of both sets of draws."""
        draws, shift = self.draws + other.draws, other.mean - self.mean
        squares = self.squares + other.squares + shift**2 * (self.draws * other.draws / draws)
        mean = self.mean + shift * (other.draws / draws)
        return Chunk(draws, np.logaddexp(self.log_total, other.log_total), mean, squares)


def combine(chunks: Iterable[Chunk]) -> Pointwise:
    whole = reduce(Chunk.joined, chunks)
    return Pointwise(lppd=whole.log_total - np.log(whole.draws), penalty=whole.squares / (whole.draws - 1))


def pointwise(log_likelihood: np.ndarray) -> Pointwise:
    """Computes WAIC's terms from a matrix with a row for each draw and a column for each observation."""
    return combine([Chunk.of(np.asarray(log_likelihood, dtype=float))])


def difference(first: Pointwise, second: Pointwise) -> tuple[float, float]:
    """Gives the first model's score less the second's, and the standard error of that."""
    gaps = first.deviance - second.deviance
    return float(gaps.sum()), _error_of_sum(gaps)


def _error_of_sum(terms: np.ndarray) -> float:
    return float(np.sqrt(terms.size * terms.var(ddof=1))) if terms.size > 1 else 0.0
