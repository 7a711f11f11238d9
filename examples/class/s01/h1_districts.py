"""A synthetic submission: right answers."""

import numpy as np
import pymc as pm
from scipy.special import expit


def district_index(data):
    return np.unique(data.district, return_inverse=True)[1]


def fixed_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=data.district.nunique())
        pm.Bernoulli("use", logit_p=a[district_index(data)], observed=data.use_contraception)
    return model


def multilevel_model(data):
    counts = data.groupby("district").use_contraception.agg(["size", "sum"])
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_district = pm.Exponential("sigma_district", 1)
        a = pm.Normal("a", a_bar, sigma_district, shape=len(counts))
        pm.Binomial("use", n=counts["size"], logit_p=a, observed=counts["sum"])
    return model


def district_shift(fixed_fit, multilevel_fit):
    fixed, pooled = (expit(fit.posterior["a"]).mean(["chain", "draw"]) for fit in (fixed_fit, multilevel_fit))
    return pooled - fixed


label_as_index = "b"
largest_shift = "d"
