"""Derivatives by a model's parameters, where the tape gives them by its inputs."""

import numpy as np

from grader.model.function import Function


class Coordinates:
    """The parameters at one point, as a change of variables from the inputs.

    `parameters` has one output for each of the inputs `drivers`. All other inputs are held still.
    """

    def __init__(
        self, parameters: Function, pattern: np.ndarray, drivers: np.ndarray, point: np.ndarray
    ) -> None:
        self._drivers, self._inputs = drivers, point.size

        def slopes(places: np.ndarray | int) -> np.ndarray:
            direction = np.zeros(point.size)
            direction[drivers[places]] = 1
            return np.asarray(parameters.along(point[None], direction)[1, 0])

        # Most inputs move nothing but their own parameter. The Jacobian is then diagonal but for the columns
        # of the other, shared inputs, and only the square where those meet their own rows needs inverting.
        moved = pattern[:, drivers]
        alone = (moved.sum(axis=0) == 1) & moved.diagonal()
        self._alone, self._shared = np.flatnonzero(alone), np.flatnonzero(~alone)
        self._diagonal = slopes(self._alone)[self._alone]
        columns = np.reshape(
            [slopes(place) for place in self._shared.tolist()], (self._shared.size, drivers.size)
        ).T
        self._border, self._square = columns[self._alone], columns[self._shared]
        self._regular = False
        if drivers.size and np.isfinite(columns).all():
            pivots = np.abs(np.append(self._diagonal, np.diagonal(np.linalg.qr(self._square, mode="r"))))
            self._regular = bool(pivots.min() > 1e-12 * pivots.max())

    @property
    def singular(self) -> bool:
        """Tells whether the Jacobian is singular here, so that there are no derivatives by the parameters."""
        return not self._regular

    def gradient(self, by_inputs: np.ndarray) -> np.ndarray:
        """Turns gradients by the inputs, one in each row, into gradients by the parameters."""
        known = by_inputs[:, self._drivers]
        result = np.full(known.shape, np.nan)
        if self._regular:
            result[:, self._alone] = known[:, self._alone] / self._diagonal
            rest = known[:, self._shared] - result[:, self._alone] @ self._border
            result[:, self._shared] = np.linalg.solve(self._square.T, rest.T).T
        return result

    def direction(self, change: np.ndarray) -> np.ndarray:
        """Gives the direction of the inputs in which the parameters change like this."""
        direction = np.zeros(self._inputs)
        direction[self._drivers] = np.nan
        if self._regular:
            direction[self._drivers[self._shared]] = shared = np.linalg.solve(
                self._square, change[self._shared]
            )
            direction[self._drivers[self._alone]] = (
                change[self._alone] - self._border @ shared
            ) / self._diagonal
        return direction
