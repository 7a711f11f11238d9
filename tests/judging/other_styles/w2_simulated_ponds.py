"""W2: a synthetic submission in another style."""

import pandas as pd
import pymc as pm
from scipy import stats
from scipy.special import expit


def simulate_ponds(a_bar, sigma_pond, density, rng):
    ponds = []
    for number, n in enumerate(density, start=1):
        p = expit(stats.norm(a_bar, sigma_pond).rvs(random_state=rng))
        ponds.append({"pond": number, "density": n, "surv": int((rng.random(n) < p).sum()), "true_p": p})
    return pd.DataFrame(ponds)[["surv", "true_p"]]


def partial_model(data):
    model = pm.Model()
    with model:
        sigma = pm.Gamma("sigma_pond", alpha=1, beta=1)
        a_bar = pm.Normal("a_bar", sigma=1.5)
        offset = pm.Normal("offset", 0, sigma, shape=data.pond.nunique())
        a = pm.Deterministic("a", a_bar + offset)
        pm.Binomial("surv", n=data.density, logit_p=a[data.pond.values - 1], observed=data.surv)
    return model


def pooling_errors(fit, data):
    long = data.assign(
        partial=expit(fit.posterior.a).mean(["chain", "draw"]).to_numpy(),
        none=data.surv / data.density,
        complete=data.surv.sum() / data.density.sum(),
    ).melt(id_vars=["density", "true_p"], value_vars=["partial", "none", "complete"])
    long["error"] = abs(long.value - long.true_p)
    return long.pivot_table(index="density", columns="variable", values="error")


where_pooling_helps = "B"
