"""W6: a synthetic submission in another style."""

import numpy as np
import xarray as xr
from scipy.special import expit


def draws(fit):
    return xr.Dataset({k: fit.posterior[k] for k in ["a", "g", "b", "a_bar", "sigma_actor"]}).stack(
        s=("draw", "chain")
    )


def known_actor(fit, actor, block):
    d = draws(fit).sel(actor=actor, block=block)
    return expit(d.a + d.g + d.b).mean("s")


def average_actor(fit):
    d = draws(fit)
    return [expit(d.a_bar + d.b.sel(treatment=t)).mean().item() for t in range(4)]


def marginal_over_actors(fit):
    d = draws(fit)
    intercepts = np.random.normal(d.a_bar, d.sigma_actor, size=(1000, d.sizes["s"]))
    return np.array([expit(intercepts + b).mean() for b in d.b.values])


def new_actors(fit, rng):
    d = draws(fit)
    a = d.a_bar + d.sigma_actor * rng.standard_normal(d.sizes["s"])
    return expit(a + d.b).transpose("s", "treatment")


def new_actor_change(fit, rng):
    p = new_actors(fit, rng)
    return (p.sel(treatment=1) - p.sel(treatment=0)).values


predicting_a_stranger = "d"
