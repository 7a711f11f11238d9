"""W4: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def centred_model(_):
    with pm.Model() as funnel:
        v = pm.Normal("v", sigma=3)
        pm.Normal("x", tau=np.exp(-2 * v))
    return funnel


def non_centred_model(_):
    with pm.Model() as funnel:
        z = pm.Normal("z", size=2)
        v = pm.Deterministic("v", 3 * z[0])
        pm.Deterministic("x", z[1] * np.exp(v))
    return funnel


what_goes_wrong = "c"
why_the_rewrite_works = "a"
