"""M5: a synthetic submission in another style."""

import pandas as pd
import pymc as pm


def varying(name, cluster, labels):
    mean = pm.Normal(f"{name}_bar", 0, 1.5)
    sd = pm.Exponential(f"sigma_{cluster}", 1)
    return pm.Normal(name, mean, sd, shape=labels.nunique())[labels.to_numpy() - 1]


def grand_mean_model(data):
    data["treatment"] = data.eval("prosoc_left + 2 * condition")
    with pm.Model() as model:
        b = pm.Normal("b", 0, 0.5, size=4)
        eta = varying("g", "block", data.block) + varying("a", "actor", data.actor) + b[data.treatment.values]
        pm.Bernoulli("pulled_left", pm.invlogit(eta), observed=data.pulled_left.astype(float))
    return model


def spread_of_means(fit):
    df = pd.DataFrame({k: fit.posterior[k].to_series() for k in ["a_bar", "g_bar"]})
    df["sum"] = df.a_bar + df.g_bar
    return {**df.std(), "correlation": df.a_bar.corr(df.g_bar)}


what_the_second_mean_does = "c"
