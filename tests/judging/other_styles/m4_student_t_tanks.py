"""M4: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def student_t_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        t = pm.StudentT("t", nu=2, mu=0, sigma=1, shape=48)
        a = pm.Deterministic("a", a_bar + sigma_tank * t)
        pm.Binomial("surv", n=data["density"], p=pm.math.invlogit(a), observed=data["surv"])
    return model


def highest_medians(normal_fit, student_t_fit, cauchy_fit):
    def top(fit):
        return max(np.median(np.concatenate(fit.posterior["a"].values), axis=0))

    return top(normal_fit), top(student_t_fit), top(cauchy_fit)


where_t_falls = "a"
