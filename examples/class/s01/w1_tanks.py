"""A synthetic submission: right answers."""

import numpy as np
import pymc as pm
from scipy.special import expit


def tanks(data, make_prior):
    with pm.Model(coords={"tank": data.index}) as model:
        a = pm.Normal("a", *make_prior(), dims="tank")
        pm.Binomial("surv", n=data.density, p=pm.math.invlogit(a), observed=data.surv)
    return model


def single_model(data):
    return tanks(data, lambda: (0, 1.5))


def multilevel_model(data):
    return tanks(data, lambda: (pm.Normal("a_bar", 0, 1.5), pm.Exponential("sigma_tank", 1)))


def half_normal_model(data):
    return tanks(data, lambda: (pm.Normal("a_bar", 0, 1.5), pm.HalfNormal("sigma_tank", 1)))


def shrinkage_by_density(fit, data):
    gap = np.abs(expit(fit.posterior["a"].values).mean(axis=(0, 1)) - data.propsurv)
    return [gap[data.density == size].mean() for size in (10, 25, 35)]


def new_tanks(fit, rng):
    draws = fit.posterior.stack(sample=("chain", "draw"))
    return expit(rng.normal(draws["a_bar"], draws["sigma_tank"]))


which_tanks_shrink = "c"
effective_parameters = "a"
