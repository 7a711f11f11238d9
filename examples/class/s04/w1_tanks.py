"""A synthetic submission: code that does not run."""

import pymc as pm


def single_model(data):
    with pm.Model() as model
        a = pm.Normal("a", 0, 1.5, shape=48)
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)
    return model


def multilevel_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.HalfNormal("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)
    return model


def half_normal_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", mu=0, sd=1.5)
        sigma_tank = pm.HalfNormal("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)
    return model


which_tanks_shrink = "c"
