"""H1: a synthetic submission in another style."""

import pymc as pm
from scipy.special import expit


def district_index(data):
    return data["district"].rank(method="dense").astype(int) - 1


def fixed_model(data):
    by_district = data.groupby("district")["use_contraception"]
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=by_district.ngroups)
        pm.Binomial("users", by_district.count().values, logit_p=a, observed=by_district.sum().values)
    return model


def multilevel_model(data):
    names = [f"district {d}" for d in sorted(set(data["district"]))]
    with pm.Model(coords={"place": names}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma = pm.Exponential("sigma_district", 1)
        a = pm.Deterministic("a", a_bar + sigma * pm.Normal("z", dims="place"), dims="place")
        p = pm.Deterministic("p", pm.math.sigmoid(a), dims="place")
        pm.Bernoulli("C", p[district_index(data).values], observed=data["use_contraception"])
    return model


def district_shift(fixed_fit, multilevel_fit):
    return (expit(multilevel_fit.posterior.a.values).mean((0, 1))) - expit(fixed_fit.posterior.a.values).mean(
        (0, 1)
    )


label_as_index = "b"
largest_shift = "d"
