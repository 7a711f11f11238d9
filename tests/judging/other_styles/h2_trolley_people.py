"""H2: a synthetic submission in another style."""

import numpy as np
import pandas as pd
import pymc as pm
from scipy.special import expit

SLOPES = {
    "b_a": "action",
    "b_c": "contact",
    "b_i": "intention",
    "b_ia": "intention * action",
    "b_ic": "intention * contact",
}


def shared(rows):
    cutpoints = pm.Normal(
        "cutpoints",
        0,
        1.5,
        shape=6,
        transform=pm.distributions.transforms.ordered,
        initval=np.arange(6) - 2.5,
    )
    phi = sum(pm.Normal(name, 0, 0.5) * rows.eval(term).to_numpy() for name, term in SLOPES.items())
    return cutpoints, phi


def pooled_model(data):
    # There are only six kinds of dilemma, so count the responses to each.
    counts = pd.crosstab([data.action, data.contact, data.intention], data.response)
    with pm.Model() as model:
        cutpoints, phi = shared(counts.index.to_frame(index=False))
        pm.OrderedMultinomial(
            "R",
            eta=phi,
            cutpoints=cutpoints,
            n=counts.sum(axis=1).values,
            observed=counts.values,
            compute_p=False,
        )
    return model


def person_model(data):
    person, people = pd.factorize(data["id"])
    with pm.Model() as model:
        cutpoints, phi = shared(data)
        a = pm.Normal("a", pm.Normal("a_bar", 0, 1), pm.Exponential("sigma_id", 1), shape=len(people))
        pm.OrderedLogistic("R", phi + a[person], cutpoints, observed=data.response - 1, compute_p=False)
    return model


def response_probabilities(fit):
    post = fit.posterior
    phi = post["b_c"] + post["b_i"] + post["b_ic"]
    cumulative = expit(post["cutpoints"] - phi).mean(("chain", "draw"))
    return np.diff([0, *cumulative.values, 1])


slopes_with_people = "a"
