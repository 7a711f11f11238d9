"""W5: a synthetic submission in another style."""

import numpy as np
import pandas as pd
import pymc as pm


def non_centred_model(data):
    Z_actor = pd.get_dummies(data["actor"]).to_numpy(float)
    Z_block = pd.get_dummies(data["block"]).to_numpy(float)
    X = np.eye(4)[data["prosoc_left"] + 2 * data["condition"]]
    with pm.Model() as m13_4nc:
        sigmas = pm.Exponential("sigmas", 1, shape=2)
        sigma_actor = pm.Deterministic("sigma_actor", sigmas[0])
        sigma_block = pm.Deterministic("sigma_block", sigmas[1])
        a_bar = pm.Normal("a_bar", 0, 1.5)
        a = pm.Deterministic("a", a_bar + pm.Normal("z", shape=7) * sigma_actor)
        g = pm.Deterministic("g", pm.Normal("x", shape=6) * sigma_block)
        b = pm.Normal("b", 0, 0.5, shape=4)
        p = pm.math.invlogit(Z_actor @ a + Z_block @ g + pm.math.dot(X, b))
        pm.Binomial("L", 1, p, observed=data["pulled_left"])
    return m13_4nc


which_cure = "b"
which_cluster_needs_it = "c"
