"""A data set's columns, without the cost of importing pandas."""

import csv
import io
from contextlib import suppress
from functools import lru_cache

import numpy as np

from grader.course.data_files import BLANKS
from grader.course.datasets import Dataset


@lru_cache(maxsize=16)
def _table(text: str) -> dict[str, np.ndarray]:
    """Only arrays are kept, since the cells as Python strings take eight times the memory."""
    rows = filter(None, csv.reader(io.StringIO(text)))
    return {name: _typed(cells) for name, *cells in zip(*rows, strict=True)}


def _typed(cells: list[str]) -> np.ndarray:
    with suppress(ValueError, OverflowError):
        return np.array([int(cell) for cell in cells], np.int64)
    with suppress(ValueError):
        return np.array([np.nan if cell in BLANKS else float(cell) for cell in cells])
    return np.array(cells)


def column(dataset: Dataset, name: str) -> np.ndarray | None:
    """Gives a column as numbers if every cell is one or is blank, and else as text. None if it is absent."""
    return _table(dataset.csv)[name].copy() if name in _table(dataset.csv) else None


def columns(dataset: Dataset) -> dict[str, np.ndarray]:
    return {name: values.copy() for name, values in _table(dataset.csv).items()}


def outcomes_and_trials(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Gives the first outcome and the number of trials, for each row in which that outcome is not blank."""
    outcomes = _table(dataset.csv)[dataset.spec.outcomes[0]]
    trials = column(dataset, dataset.spec.trials or "")
    known = ~np.isnan(outcomes) if outcomes.dtype.kind == "f" else slice(None)
    return outcomes[known], (np.ones(outcomes.size, int) if trials is None else trials)[known]
