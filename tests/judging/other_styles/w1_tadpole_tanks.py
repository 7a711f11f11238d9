"""W1: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def single_model(data):
    with pm.Model() as m:
        a = pm.Normal("a", mu=0, tau=1 / 1.5**2, shape=48)
        p = pm.Deterministic("p", pm.math.invlogit(a))
        pm.Binomial("S", data.density, p, observed=data.surv)
    return m


def _tanks(data, sigma_prior):
    with pm.Model(coords={"tank": np.arange(1, len(data) + 1)}) as m:
        N = pm.Data("N", data["density"].values, dims="tank")
        S = pm.Data("S", data["surv"].values, dims="tank")
        T = pm.Data("T", np.arange(len(data)), dims="tank")
        ᾱ = pm.Normal("a_bar", 0.0, 1.5)
        σ = sigma_prior()
        α = pm.Normal("a", ᾱ, σ, dims="tank")
        pm.Binomial("survivors", n=N, p=pm.math.sigmoid(α[T]), observed=S, dims="tank")
    return m


def multilevel_model(data):
    return _tanks(data, lambda: pm.Exponential("sigma_tank", scale=1))


def half_normal_model(data):
    return _tanks(data, lambda: pm.TruncatedNormal("sigma_tank", mu=0, sigma=1, lower=0))


def shrinkage_by_density(fit, data):
    data["estimate"] = sigmoid(fit.posterior["a"]).mean(("chain", "draw")).values
    data["shrinkage"] = (data.propsurv - data.estimate).abs()
    return data.groupby("density").shrinkage.mean()


def new_tanks(fit, rng):
    post = fit.posterior
    out = []
    for draw in range(post.sizes["draw"]):
        mu, sd = post["a_bar"].values[:, draw], post["sigma_tank"].values[:, draw]
        for m, s in zip(mu, sd, strict=True):
            out.append(sigmoid(rng.normal(m, s)))
    return out


which_tanks_shrink = "c"
effective_parameters = "a"
