"""L2: a synthetic submission in another style."""

import numpy as np
import pymc as pm
from scipy import stats


def poisson_model(data):
    with pm.Model() as model:
        a, b = pm.Normal("a", 0, 10), pm.Normal("b", 0, 1)
        pm.Poisson("T", pm.math.exp(a) * data.population.to_numpy(float) ** b, observed=data.total_tools)
    return model


def gamma_poisson_model(data):
    with pm.Model() as model:
        a, b = pm.Normal("a", 0, 10), pm.Normal("b", 0, 1)
        scale = pm.Exponential("scale", scale=0.5)
        rate = pm.math.exp(a + b * pm.math.log(data.population.values))
        pm.NegativeBinomial("T", n=scale, p=scale / (scale + rate), observed=data.total_tools)
    return model


def mixed_model(data):
    with pm.Model(coords={"culture": data.culture}) as model:
        a_bar, b = pm.Normal("a_bar", 0, 10), pm.Normal("b", 0, 1)
        sigma = pm.HalfCauchy("sigma_society", beta=2)
        a = pm.Normal("a", a_bar, sigma, dims="culture")
        pm.Poisson("T", pm.math.exp(a + b * np.log(data.population.values)), observed=data.total_tools)
    return model


def rate(fit, population):
    return np.exp(fit.posterior["a"] + fit.posterior["b"] * np.log(population)).values.T.ravel()


def predictive_ranks(poisson_fit, gamma_poisson_fit, data):
    ranks = {"poisson": [], "gamma_poisson": []}
    scale = gamma_poisson_fit.posterior["scale"].values.T.ravel()
    for _, society in data.iterrows():
        tools, people = society["total_tools"], society["population"]
        ranks["poisson"].append(stats.poisson(rate(poisson_fit, people)).cdf(tools).mean())
        p = scale / (scale + rate(gamma_poisson_fit, people))
        ranks["gamma_poisson"].append(stats.nbinom(scale, p).cdf(tools).mean())
    return ranks


def simulate_tools(poisson_fit, data, rng):
    return np.array([rng.poisson(rate(poisson_fit, people)) for people in data.population]).T


what_coverage_shows = "b"
