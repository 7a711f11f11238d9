"""E5: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def cross_classified_model(data):
    d = data.sort_values(["block", "group"])
    _, j = np.unique(d["group"], return_inverse=True)
    _, k = np.unique(d["block"], return_inverse=True)
    with pm.Model() as model:
        b = pm.Normal("b", 0, 1)
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        u = pm.Normal("z_a", shape=20) * sigma_group
        pm.Deterministic("a", a_bar + u)
        g = pm.MvNormal("g", mu=np.zeros(10), cov=sigma_block**2 * np.eye(10))
        pm.Poisson("y", np.exp(a_bar + u[j] + g[k] + d["x"].to_numpy() * b), observed=d["y"])
    return model


why_mean_zero = "b"
