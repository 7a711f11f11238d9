"""M2: a synthetic submission in another style."""

import numpy as np
import pandas as pd
import pymc as pm


def frogs(data, pred=False, size=False, interaction=False):
    P = (data["pred"] == "pred").to_numpy(int)
    S = (data["size"] == "small").to_numpy(int)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        logit_p = a_bar + sigma_tank * pm.Normal("z", 0, 1, shape=48)
        if pred:
            logit_p += pm.Normal("bp", 0, 1) * P
        if size:
            logit_p += pm.Normal("bs", 0, 1) * S
        if interaction:
            logit_p += pm.Normal("bps", 0, 1) * P * S
        pm.Binomial("surv", data["density"], pm.math.invlogit(logit_p), observed=data["surv"])
    return model


def tank_model(data):
    return frogs(data)


def pred_model(data):
    return frogs(data, pred=True)


def size_model(data):
    return frogs(data, size=True)


def both_model(data):
    return frogs(data, pred=True, size=True)


def interaction_model(data):
    return frogs(data, pred=True, size=True, interaction=True)


def pointwise_lppd(log_lik):
    return np.log(np.mean(np.exp(log_lik), axis=0))


def pointwise_penalty(log_lik):
    return pd.DataFrame(log_lik).var()


def waic(log_lik):
    return -2 * (pointwise_lppd(log_lik) - pointwise_penalty(log_lik))


def total_waic(log_lik):
    return waic(log_lik).sum()


def compare_models(log_liks):
    points = pd.DataFrame({name: waic(ll) for name, ll in log_liks.items()})
    d = points.sub(points[points.sum().idxmin()], axis=0)
    table = pd.DataFrame({"d_se": np.sqrt(len(d) * d.var()), "d_waic": d.sum(), "waic": points.sum()})
    return table.sort_values("waic")


what_waic_says = "d"
