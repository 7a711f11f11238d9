"""G25: The weight of a cylinder

A tree's `weight` is positive, and grows as a power of its `girth`.

Write `lognormal_model` for the data `load("logs")`, with the parameters `k`, `power` and `sigma`.

```model
weight[i] ~ LogNormal(mu[i], sigma)
mu[i] = log(k) + power * log(girth[i])
k ~ Exponential(0.5)
power ~ Normal(3, 1)
sigma ~ Exponential(2)
```
"""

import numpy as np
import pymc as pm


def lognormal_model(data):
    with pm.Model() as model:
        k = pm.Exponential("k", 0.5)
        power = pm.Normal("power", 3, 1)
        sigma = pm.Exponential("sigma", 2)
        mu = pm.math.log(k) + power * np.log(data["girth"].to_numpy())
        pm.LogNormal("weight", mu, sigma, observed=data["weight"])
    return model
