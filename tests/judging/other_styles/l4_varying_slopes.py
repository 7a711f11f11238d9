"""A synthetic answer: centred, with the covariance built by hand."""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def slopes_model(d):
    index = np.unique(d.district, return_inverse=True)[1]
    with pm.Model() as m:
        a_bar, b_bar = pm.Normal("a_bar", 0, 1.5), pm.Normal("b_bar", 0, 0.5)
        sa, sb = pm.Exponential("sigma_a", 1), pm.Exponential("sigma_b", 1)
        rho = pm.Deterministic("rho", 2 * pm.Beta("half", 2, 2) - 1)
        cov = pt.stacklists([[sa**2, rho * sa * sb], [rho * sa * sb, sb**2]])
        ab = pm.MvNormal("ab", pt.stack([a_bar, b_bar]), cov=cov, shape=(60, 2))
        a, b = pm.Deterministic("a", ab[:, 0]), pm.Deterministic("b", ab[:, 1])
        p = pm.math.sigmoid(a[index] + d.urban.values * b[index])
        pm.Binomial("C", 1, p, observed=d.use_contraception)
    return m


def district_rates(slopes_fit, intercepts_fit):
    def rate(draws):
        return (1 / (1 + np.exp(-draws.values.reshape(-1, 60)))).mean(axis=0)

    post = slopes_fit.posterior
    rates = {"overall": rate(intercepts_fit.posterior["a"]), "rural": rate(post["a"])}
    return pd.DataFrame(rates | {"urban": rate(post["a"] + post["b"])})


negative_correlation = "C"
district_with_no_town = "a"
slopes_predict = "(b)"
