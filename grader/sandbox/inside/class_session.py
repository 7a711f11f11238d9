"""The session for grading many exercises. Its server also loads what many answers need, once for all."""

import importlib

import numpy as np
import pymc as pm

from grader.sandbox.inside import session
from grader.sandbox.inside.given_fits import FitArgument
from grader.sandbox.inside.session import Session
from grader.sandbox.messages import Draws
from grader.tracing.densities import build_shared_graphs
from grader.tracing.models import trace

__all__ = ["Session", "warm_up"]


def warm_up() -> None:
    session.warm_up()
    importlib.import_module("scipy.stats")
    build_shared_graphs()
    rows = np.arange(2)
    with pm.Model() as model:
        mean, scale = pm.Normal("mean"), pm.HalfNormal("scale")
        effect = mean + scale * pm.Normal("z", shape=2)
        chance = pm.math.invlogit(pm.Deterministic("effect", effect)[rows])
        pm.Binomial("binomial", n=rows + 1, p=chance, observed=rows)
        pm.Bernoulli("bernoulli", p=chance, observed=rows)
        pm.Poisson("poisson", pm.math.exp(effect), observed=rows)
        pm.Normal("normal", effect, scale, observed=rows)
    trace(model)
    # xarray loads modules on first use, and a child that has loaded one cannot be shared.
    fit = FitArgument(Draws(values={"effect": np.zeros((2, 2, 2))}, coords={"effect": {}})).fresh()
    fit.posterior["effect"].mean(("chain", "draw"))
