"""Leave-one-out cross-validation by Pareto-smoothed importance sampling, as ArviZ computes it."""

import warnings

import numpy as np

from grader.sampling.waic import Pointwise, pointwise


def psis_loo(log_likelihood: np.ndarray) -> tuple[Pointwise, np.ndarray]:
    """Gives LOO and Pareto k for each column of a matrix of draws by observations."""
    import arviz as az
    import xarray as xr

    lppd = pointwise(log_likelihood).lppd
    # An observation that no parameter bears on has no tail to fit, and leaving it out changes nothing.
    elpd, pareto_k, varies = lppd.copy(), np.zeros(lppd.size), np.ptp(log_likelihood, axis=0) > 1e-9
    if varies.any():
        group = xr.Dataset({"y": (("chain", "draw", "row"), log_likelihood[None][..., varies])})
        older = az.__version__.startswith("0.")
        data = (
            az.InferenceData(log_likelihood=group)
            if older
            else xr.DataTree.from_dict({"log_likelihood": group})
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of a high k, which the check itself reports
            result = az.loo(data, pointwise=True, reff=1.0, **({"scale": "log"} if older else {}))
        elpd[varies], pareto_k[varies] = result.loo_i if older else result.elpd_i, result.pareto_k
    return Pointwise(lppd=lppd, penalty=lppd - elpd), pareto_k
