"""A synthetic submission: the mean is counted twice."""

import pandas as pd
import pymc as pm


def district_index(data):
    return pd.Categorical(data.district).codes


def fixed_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=61)
        pm.Bernoulli("use", logit_p=a[data.district - 1], observed=data.use_contraception)
    return model


def multilevel_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_district = pm.Exponential("sigma_district", 1)
        a = pm.Normal("a", a_bar, sigma_district, shape=60)
        pm.Bernoulli("use", logit_p=a_bar + a[district_index(data)], observed=data.use_contraception)
    return model


label_as_index = "b"
largest_shift = "a"
