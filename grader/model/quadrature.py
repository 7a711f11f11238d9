"""Integrals of densities that are known by their logarithm."""

from collections.abc import Callable

import numpy as np

LogDensity = Callable[[np.ndarray], np.ndarray]


def stretched_grid(count: int, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes that are dense near 0 and sparse out to `reach`, and the log of each one's width."""
    even = np.linspace(-np.arcsinh(reach), np.arcsinh(reach), count)
    return np.sinh(even), np.log(np.cosh(even) * (even[1] - even[0]))


def integrate_separable(log_density: LogDensity, start: np.ndarray) -> float:
    """The log of the integral of a product of one-dimensional factors, or NaN if it does not settle.

    Raises ValueError if the density is no such product.
    """
    size, base = start.size, float(log_density(start[None])[0])

    def one_at_a_time(nodes: np.ndarray) -> np.ndarray:
        points = np.tile(start, (*nodes.shape, 1))
        points[np.arange(size), :, np.arange(size)] = nodes
        values = log_density(points.reshape(-1, size)).reshape(nodes.shape) - base
        return np.where(np.isnan(values), -np.inf, values)

    moved = start + np.linspace(0.3, 0.7, size)
    together, apart = log_density(moved[None])[0] - base, one_at_a_time(moved[:, None]).sum()
    if not np.isclose(together, apart, rtol=1e-6, atol=1e-6 + 1e-9 * abs(base)):
        raise ValueError("the variables are not independent")

    centre, scale = start[:, None], np.full((size, 1), 2.0)
    with np.errstate(invalid="ignore"):
        for count in (21, 21, 31, 81, 201, 501):  # the coarse passes find each factor's peak and width
            grid, log_widths = stretched_grid(count, 15)
            nodes = centre + scale * grid
            masses = one_at_a_time(nodes) + log_widths + np.log(scale)
            totals = np.logaddexp.reduce(masses, axis=1, keepdims=True)
            weights = np.exp(masses - totals)
            # The rule's error is about the square of that of the rule with every other node.
            halved = np.logaddexp.reduce(masses[:, ::2], axis=1, keepdims=True) + np.log(2)
            if count > 50 and np.abs(halved - totals).max() < 1e-5 and weights[:, [0, -1]].max() < 1e-8:
                return float(base + totals.sum())
            centre = (weights * nodes).sum(axis=1, keepdims=True)
            sd = np.sqrt((weights * (nodes - centre) ** 2).sum(axis=1, keepdims=True))
            scale = np.maximum(2 * sd, scale / 4)
    return np.nan


def even_quantiles(log_density: LogDensity, count: int) -> np.ndarray:
    """`count` evenly spaced quantiles of a one-dimensional density, which stand in for draws."""
    nodes, log_widths = stretched_grid(100_001, 1e6)
    masses = np.nan_to_num(log_density(nodes[:, None]), nan=-np.inf, neginf=-np.inf) + log_widths
    weights = np.exp(masses - np.logaddexp.reduce(masses))
    return np.interp((np.arange(count) + 0.5) / count, np.cumsum(weights) - weights / 2, nodes)
