"""A synthetic submission: typical slips."""

import numpy as np
import pymc as pm
from scipy.special import expit


def single_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5**2, shape=48)
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)
    return model


def multilevel_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.HalfNormal("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)
    return model


half_normal_model = multilevel_model


def shrinkage_by_density(fit, data):
    estimate = expit(fit.posterior["a"].mean(["chain", "draw"]).values)
    return np.abs(estimate - data.propsurv).groupby(data.density).mean()


def new_tanks(fit, rng):
    return expit(rng.normal(fit.posterior["a_bar"], fit.posterior["sigma_tank"])).ravel()


which_tanks_shrink = "c"
effective_parameters = "b"
