"""E1: a synthetic submission in another style."""

from functools import partial

import numpy as np
import pymc as pm


def tadpole_model(data, sd):
    # One row for each tadpole, rather than for each tank.
    tank, alive = [], []
    for i, row in enumerate(data.itertuples()):
        tank += [i] * row.density
        alive += [1] * row.surv + [0] * (row.density - row.surv)
    with pm.Model() as model:
        a = pm.Normal("a", 0, sd, shape=len(data))
        pm.Bernoulli("alive", logit_p=a[tank], observed=alive)
    return model


narrow_model = partial(tadpole_model, sd=1)
wide_model = partial(tadpole_model, sd=2)


def mean_shrinkage(fit, data):
    total = 0
    for i in range(len(data)):
        odds = np.exp(fit.posterior["a"].values[:, :, i])
        total += abs(np.mean(odds / (1 + odds)) - data["surv"][i] / data["density"][i])
    return total / len(data)


which_shrinks_more = "b"
