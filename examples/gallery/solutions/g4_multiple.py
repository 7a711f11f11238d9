"""G4: Two predictors and a category

`y` has two correlated predictors, `x` and `z`. Each of the three values of `kind` has an intercept.

Write `multiple_model` for the data `load("regression")`, with the parameters `a`, `b_x`, `b_z` and
`sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a[kind[i]] + b_x * x[i] + b_z * z[i]
a[j] ~ Normal(0, 1)
b_x ~ Normal(0, 0.5)
b_z ~ Normal(0, 0.5)
sigma ~ Exponential(1)
```
"""

import pandas as pd
import pymc as pm


def multiple_model(data):
    kind = pd.factorize(data["kind"], sort=True)[0]
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1, shape=3)
        b_x = pm.Normal("b_x", 0, 0.5)
        b_z = pm.Normal("b_z", 0, 0.5)
        sigma = pm.Exponential("sigma", 1)
        mu = a[kind] + b_x * data["x"].to_numpy() + b_z * data["z"].to_numpy()
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
