"""L1: a synthetic submission in another style."""

import numpy as np
import pymc as pm
from scipy import stats
from scipy.special import expit


def complete_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 10)
        pm.Binomial("surv", data.density.sum(), logit_p=a, observed=data.surv.sum())
    return model


def no_pooling_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", np.zeros(48), 10)
        pm.Binomial("surv", data.density, pm.math.invlogit(a), observed=data.surv)
    return model


def partial_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 10)
        sigma_tank = pm.HalfStudentT("sigma_tank", nu=1, sigma=2)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        pm.Binomial("surv", data.density, pm.math.invlogit(a), observed=data.surv)
    return model


def waic_both_ways(fit, data):
    p = expit(fit.posterior["a"].values.reshape(-1, 48))
    n, k = data.density.values, data.surv.values

    def score(likelihood):
        return -2 * (np.log(likelihood.mean(0)) - np.log(likelihood).var(0, ddof=1))

    return {"tadpole": k @ score(p) + (n - k) @ score(1 - p), "tank": score(stats.binom.pmf(k, n, p)).sum()}


why_two_waics = "c"
