"""E4: a synthetic submission in another style."""

import pandas as pd
import pymc as pm


def multilevel_model(data):
    # The groups are numbered as they first appear, and carry their labels.
    idx, labels = pd.factorize(data.group)
    with pm.Model(coords={"group": labels, "obs": data.index}) as model:
        x = pm.Data("x", data.x, dims="obs")
        g = pm.Data("g", idx, dims="obs")
        μ = pm.Normal("a_bar", 3, 0.5)
        τ = pm.Exponential("sigma_group", 1)
        α = pm.Normal("a", μ, τ, dims="group")
        β = pm.Normal("b")
        λ = pm.Deterministic("λ", pm.math.exp(α)[g] * pm.math.exp(β * x), dims="obs")
        pm.Poisson("counts", λ, observed=data.y, dims="obs")
    return model


def share_below(fit, truth):
    return {k: (fit.posterior[k] <= v).mean() for k, v in truth.items()}


meaning_of_sigma = "c"
