"""G32: Two clusters

Each `y` comes from one of two Normal distributions. One has a mean near -2, and the other near 2. Number
them as you like.

Write `mixture_model` for the data `load("clusters")`, with the parameters `w`, `mu` and `sigma`.

```model
y[i] ~ NormalMixture(w, mu, sigma)
w ~ Dirichlet(2, 2)
mu[k] ~ Normal((-2, 2), 0.5)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def mixture_model(data):
    with pm.Model() as model:
        w = pm.Dirichlet("w", [2, 2])
        mu = pm.Normal("mu", [-2, 2], 0.5)
        sigma = pm.Exponential("sigma", 1)
        pm.NormalMixture("y", w, mu, sigma, observed=data["y"])
    return model
