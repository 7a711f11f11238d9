"""A synthetic submission: a label used as an index, and a builder that returns the wrong thing."""

import pymc as pm


def fixed_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=data.district.nunique())
        pm.Bernoulli("use", logit_p=a[data.district - 1], observed=data.use_contraception)
    return model


def multilevel_model(data):
    with pm.Model():
        return pm.Normal("a_bar", 0, 1.5)
