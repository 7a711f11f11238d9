"""M1: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def regression(data, terms):
    """Effect coding, with a design matrix and a half-normal prior on the spread."""
    columns = {
        "pred": np.where(data["pred"] == "pred", 0.5, -0.5),
        "size": np.where(data["size"] == "big", 0.5, -0.5),
    }
    columns["pred:size"] = columns["pred"] * columns["size"]
    X = np.column_stack([np.ones(len(data))] + [columns[t] for t in terms])
    with pm.Model(coords={"term": ["intercept", *terms]}) as model:
        beta = pm.Normal("beta", 0, 3, dims="term")
        sigma = pm.HalfNormal("sigma_tank", 1)
        eta = pm.Normal("eta", X @ beta, sigma, shape=len(data))
        pm.Binomial("deaths", data["density"], logit_p=-eta, observed=data["density"] - data["surv"])
    return model


def tank_model(data):
    return regression(data, [])


def pred_model(data):
    return regression(data, ["pred"])


def size_model(data):
    return regression(data, ["size"])


def both_model(data):
    return regression(data, ["pred", "size"])


def interaction_model(data):
    return regression(data, ["pred", "size", "pred:size"])


why_sigma_changes = "b"
