"""A data set's columns, without the cost of importing pandas."""

import csv
import io
from functools import lru_cache

import numpy as np

from grader.course.datasets import Dataset


@lru_cache(maxsize=16)
def _columns(text: str) -> dict[str, tuple[str, ...]]:
    return {
        name: tuple(cells) for name, *cells in zip(*filter(None, csv.reader(io.StringIO(text))), strict=True)
    }


def column(dataset: Dataset, name: str) -> np.ndarray | None:
    """Numbers where every cell is one, and otherwise text. None if there is no such column."""
    cells = _columns(dataset.csv).get(name)
    if cells is None:
        return None
    for kind in (int, float):
        try:
            return np.array([kind(cell) for cell in cells])
        except ValueError:
            continue
    return np.array(cells)


def outcomes_and_trials(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    outcomes = column(dataset, dataset.spec.outcome or "")
    assert outcomes is not None
    trials = column(dataset, dataset.spec.trials or "")
    return outcomes, np.ones(outcomes.size, int) if trials is None else trials
