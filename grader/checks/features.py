"""A random output reduced to features that are comparable from call to call."""

import numpy as np

_MAX_CORRELATED = 12
NAMES = ("mean", "standard deviation", "10% quantile", "median", "90% quantile")


def features(table: np.ndarray) -> np.ndarray:
    """Of draws by columns: each of `NAMES` for every column, then the columns' correlations."""
    with np.errstate(all="ignore"):
        mean, sd = table.mean(axis=0), table.std(axis=0)
        scores = np.where(sd > 1e-12 * np.abs(mean), (table - mean) / sd, 0)[:, :_MAX_CORRELATED]
        correlations = (scores.T @ scores / len(table))[np.triu_indices(scores.shape[1], 1)]
        return np.concatenate([mean, sd, *np.quantile(table, [0.1, 0.5, 0.9], axis=0), correlations])
