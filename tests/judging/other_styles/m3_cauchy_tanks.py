"""M3: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def cauchy_model(data):
    # A Cauchy variable is the tangent of a uniform angle.
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        angle = pm.Uniform("angle", -np.pi / 2, np.pi / 2, shape=len(data))
        a = pm.Deterministic("a", a_bar + sigma_tank * pm.math.tan(angle))
        pm.Binomial("surv", data.density.values, logit_p=a, observed=data.surv.values)
    return model


def median_shift(cauchy_fit, normal_fit):
    cauchy, normal = (f.posterior["a"].quantile(0.5, dim=["chain", "draw"]) for f in (cauchy_fit, normal_fit))
    return cauchy - normal


which_tanks_move = "d"
