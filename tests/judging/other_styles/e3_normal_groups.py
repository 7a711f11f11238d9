"""E3: a synthetic submission in another style."""

import statistics

import pymc as pm


def multilevel_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 5)
        sigma_group = pm.Exponential("sigma_group", 1)
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        for label, rows in data.groupby("group"):
            pm.Normal(f"y_{label}", a[label - 1] + b * rows.x.values, sigma, observed=rows.y.values)
    return model


def truth_gaps(fit, truth):
    gaps = {}
    for name, value in truth.items():
        draws = fit.posterior[name].values.ravel().tolist()
        gaps[name] = (statistics.mean(draws) - value) / statistics.stdev(draws)
    return gaps


two_sigmas = "a"
