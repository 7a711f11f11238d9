"""A synthetic answer: the process by hand and non-centred, and the independent intercepts centred."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import expit


def gp_model(d):
    ages, index = np.unique(np.round(d.age_centered + 29.56), return_inverse=True)
    with pm.Model() as m:
        eta, ell = pm.Exponential("eta", 1), pm.LogNormal("ell", 2, 0.5)
        K = eta**2 * pt.exp(-0.5 * (np.subtract.outer(ages, ages) / ell) ** 2) + 0.01 * np.eye(34)
        f = pm.Deterministic("f", pt.linalg.cholesky(K) @ pm.Normal("z", shape=34))
        pm.Bernoulli(
            "C", pm.math.sigmoid(pm.Normal("a_bar", 0, 1.5) + f[index]), observed=d.use_contraception
        )
    return m


def independent_model(d):
    by_age = d.groupby(np.round(d.age_centered + 29.56)).use_contraception.agg(["sum", "size"])
    with pm.Model() as m:
        f = pm.Normal("f", 0, pm.Exponential("sigma_age", 1), shape=34)
        pm.Binomial("C", by_age["size"], logit_p=pm.Normal("a_bar", 0, 1.5) + f, observed=by_age["sum"])
    return m


def use_by_age(fit):
    f, a_bar = fit.posterior["f"].values, fit.posterior["a_bar"].values
    return expit(f + a_bar[..., None]).mean(axis=(0, 1))


def correlation_by_gap(fit):
    return [np.exp(-0.5 * (gap / fit.posterior["ell"].values) ** 2).mean() for gap in range(1, 21)]


peak_of_use = "d"
who_pools = "a"
order_predicts = "c"
