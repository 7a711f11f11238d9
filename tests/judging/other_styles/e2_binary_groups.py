"""E2: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def multilevel_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_group = pm.Exponential("sigma_group", lam=1)
        a = pm.Normal("a", a_bar, sigma_group, shape=int(data.group.max()))
        b = pm.Normal("b", 0, 0.5)
        p = 1 / (1 + pm.math.exp(-(a[data.group - 1] + b * data.x.values)))
        pm.Bernoulli("y", p, observed=data.y == 1)
    return model


def intervals(fit):
    result = {}
    for name in "b", "a_bar", "sigma_group":
        draws = fit.posterior[name].values.flatten()
        result[name] = (np.percentile(draws, 5.5), np.percentile(draws, 94.5))
    return result


what_makes_it_multilevel = "d)"
