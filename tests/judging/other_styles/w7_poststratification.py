"""W7: a synthetic submission in another style."""

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from scipy.special import expit

FACTORS = ("state", "educ", "decade", "age")


def survey_model(data):
    cells = data.groupby(list(FACTORS))["kept_name"].agg(["sum", "count"]).reset_index()
    with pm.Model() as mrp:
        terms = [pm.Normal("a_bar", -1, 1)]
        for f in FACTORS:
            labels = cells[f].astype("category").cat
            mrp.add_coord(f, labels.categories)
            sd = pm.Exponential(f"sigma_{f}", 1.0)
            g = pm.Deterministic(f"g_{f}", sd * pm.Normal(f"z_{f}", dims=f), dims=f)
            terms.append(g[labels.codes.values])
        pm.Binomial("kept", n=cells["count"], logit_p=sum(terms), observed=cells["sum"])
    return mrp


def cell_probabilities(fit, census):
    eta = fit.posterior["a_bar"]
    for f in FACTORS:
        eta = eta + fit.posterior["g_" + f].sel({f: xr.DataArray(census[f].to_numpy(), dims="cell")})
    return expit(eta).mean(("chain", "draw")).values


def weighted(census, values, by):
    table = census.assign(value=values)
    return pd.Series({k: np.average(t["value"], weights=t["count"]) for k, t in table.groupby(by)})


def poststratify(fit, census, by):
    return weighted(census, cell_probabilities(fit, census), by)


def state_errors(fit, data, census):
    estimates = pd.DataFrame(
        {"poststratified": poststratify(fit, census, "state"), "raw": data.groupby("state").kept_name.mean()}
    )
    return estimates.sub(weighted(census, census.true_p, "state"), axis=0).abs().mean().to_dict()


why_it_beats_raw = "a"
