"""A synthetic submission: right answers, with an index for each predictor."""

import pandas as pd
import pymc as pm


def frogs(data, **predictors):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        log_odds = pm.Normal("a", a_bar, sigma_tank, shape=len(data))
        for name, labels in predictors.items():
            index, levels = pd.factorize(labels)
            log_odds += pm.Normal(name, 0, 1.5, shape=len(levels))[index]
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"])
    return model


def tank_model(data):
    return frogs(data)


def pred_model(data):
    return frogs(data, predation=data["pred"])


def size_model(data):
    return frogs(data, body=data["size"])


def both_model(data):
    return frogs(data, predation=data["pred"], body=data["size"])


def interaction_model(data):
    return frogs(data, treatment=data["pred"] + data["size"])


why_sigma_changes = "b"
