"""A synthetic submission: right answers."""

import numpy as np
import pandas as pd
from m1_predictors import both_model, interaction_model, pred_model, size_model, tank_model  # noqa: F401


def pointwise_lppd(log_lik):
    return np.log(np.exp(log_lik).mean(axis=0))


def pointwise_penalty(log_lik):
    return np.var(log_lik, axis=0, ddof=1)


def by_tank(log_lik):
    return 2 * pointwise_penalty(log_lik) - 2 * pointwise_lppd(log_lik)


def total_waic(log_lik):
    return by_tank(log_lik).sum()


def compare_models(log_liks):
    names = sorted(log_liks, key=lambda name: total_waic(log_liks[name]))
    rows = []
    for name in names:
        gap = by_tank(log_liks[name]) - by_tank(log_liks[names[0]])
        rows.append((total_waic(log_liks[name]), gap.sum(), gap.std(ddof=1) * np.sqrt(gap.size)))
    return pd.DataFrame(rows, index=names, columns=["waic", "d_waic", "d_se"])


what_waic_says = "d"
