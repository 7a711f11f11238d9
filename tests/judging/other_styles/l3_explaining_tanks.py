"""L3: a synthetic submission in another style."""

import pandas as pd
import pymc as pm


def tanks(data, effects):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 2)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=len(data))
        for name, labels in effects.items():
            index, levels = pd.factorize(labels)
            a = a + pm.Normal(name, 0, 1.5, shape=len(levels))[index]
        pm.Binomial("surv", data["density"], logit_p=a, observed=data["surv"])
    return model


def null_model(data):
    return tanks(data, {})


def additive_model(data):
    return tanks(data, {"predation": data["pred"], "body": data["size"]})


def interaction_model(data):
    return tanks(data, {"treatment": data["pred"] + "/" + data["size"]})


what_the_treatments_change = "d"
