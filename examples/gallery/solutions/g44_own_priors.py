"""G44: Choose your own priors

Regress `y` on `x` and `z`, and on nothing else. Choose priors under which at least 90% of simulated values
of `y` lie from -15 to 15. Call the errors' standard deviation `sigma`.

Write `own_priors_model` for the data `load("regression")`.

```model
y[i] ~ Normal(mu[i], sigma)
```
"""

import pymc as pm


def own_priors_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b_x = pm.Normal("b_x", 0, 1)
        b_z = pm.Normal("b_z", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        mu = a + b_x * data["x"].to_numpy() + b_z * data["z"].to_numpy()
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
