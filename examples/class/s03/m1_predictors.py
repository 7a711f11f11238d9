"""A synthetic submission: pred_model forgets its predictor, and the interaction is missing."""

import pymc as pm


def frogs(data, *indicators):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        log_odds = pm.Normal("a", a_bar, sigma_tank, shape=len(data))
        for number, indicator in enumerate(indicators):
            log_odds += pm.Normal(f"b{number}", 0, 1.5) * indicator.to_numpy(dtype=float)
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"])
    return model


def tank_model(data):
    return frogs(data)


def pred_model(data):
    return frogs(data)


def size_model(data):
    return frogs(data, data["size"] == "small")


def both_model(data):
    return frogs(data, data["pred"] == "pred", data["size"] == "small")


def interaction_model(data):
    return both_model(data)


why_sigma_changes = "c"
