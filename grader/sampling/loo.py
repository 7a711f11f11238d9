"""Leave-one-out cross-validation by Pareto-smoothed importance sampling, as ArviZ computes it."""

import warnings

import numpy as np

from grader.sampling.waic import Pointwise, pointwise


def psis_loo(log_likelihood: np.ndarray) -> tuple[Pointwise, np.ndarray]:
    """Gives LOO and Pareto k for each column of a matrix of draws by observations."""
    import arviz as az
    import xarray as xr

    # ArviZ cannot fit a tail to values that tie, as those of a discrete parameter or a constant term do.
    untied = log_likelihood + np.linspace(-1e-7, 1e-7, len(log_likelihood))[:, None]
    group = xr.Dataset({"y": (("chain", "draw", "row"), untied[None])})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of a high k, which the check itself reports
        if az.__version__.startswith("0."):
            result = az.loo(az.InferenceData(log_likelihood=group), pointwise=True, reff=1.0, scale="log")
            elpd = result.loo_i.to_numpy()
        else:
            result = az.loo(xr.DataTree.from_dict({"log_likelihood": group}), pointwise=True, reff=1.0)
            elpd = result.elpd_i.to_numpy()
    lppd, pareto_k = pointwise(log_likelihood).lppd, result.pareto_k.to_numpy()
    return Pointwise(lppd=lppd, penalty=lppd - elpd), pareto_k
