"""Derivatives by a model's parameters, where the tape gives them by its inputs."""

from contextlib import suppress

import numpy as np

from grader.model.function import Function


class Coordinates:
    """The parameters at one point, as a change of variables from the inputs.

    `parameters` has one output for each of the inputs `drivers`. All other inputs are held still.
    """

    def __init__(
        self, parameters: Function, pattern: np.ndarray, drivers: np.ndarray, point: np.ndarray
    ) -> None:
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        self._drivers, self._inputs = drivers, point.size
        # Inputs that move nothing but their own parameter can all be moved in one pass.
        moved = pattern[:, drivers]
        alone = (moved.sum(axis=0) == 1) & moved.diagonal()
        rows, columns, slopes = [], [], []
        for places in [np.flatnonzero(alone), *np.flatnonzero(~alone)[:, None]]:
            direction = np.zeros(point.size)
            direction[drivers[places]] = 1
            found = parameters.along(point[None], direction)[1, 0]
            where = np.flatnonzero(found)
            rows.append(where)
            columns.append(where if places.size != 1 else np.full(where.size, places[0]))
            slopes.append(found[where])
        entries = np.concatenate(slopes), (np.concatenate(rows), np.concatenate(columns))
        self._jacobian = None
        with suppress(RuntimeError):  # which says that the matrix is singular
            if drivers.size and np.isfinite(entries[0]).all():
                factors = splu(csc_array(entries, shape=(drivers.size,) * 2))
                pivots = np.abs(factors.U.diagonal())
                self._jacobian = factors if pivots.min() > 1e-12 * pivots.max() else None

    @property
    def singular(self) -> bool:
        """Whether the parameters cannot all be moved apart here, so that no derivative by them exists."""
        return self._jacobian is None

    def gradient(self, by_inputs: np.ndarray) -> np.ndarray:
        """Turns gradients by the inputs, one in each row, into gradients by the parameters."""
        known = by_inputs[:, self._drivers]
        return self._jacobian.solve(known.T.copy(), "T").T if self._jacobian else np.full(known.shape, np.nan)

    def direction(self, change: np.ndarray) -> np.ndarray:
        """The direction of the inputs in which the parameters change like this."""
        direction = np.zeros(self._inputs)
        direction[self._drivers] = self._jacobian.solve(change) if self._jacobian else np.nan
        return direction
