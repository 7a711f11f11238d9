"""G22: A predictor with blanks

Four values of `x` are blank. `x_missing` holds them, in the order of their rows, and the line for `x`
covers both kinds.

Write `missing_predictor_model` for the data `load("gaps_in_x")`, with the parameters `a`, `b`, `nu`,
`x_missing` and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + b * x[i]
x[i] ~ Normal(nu, 1)
nu ~ Normal(0, 1)
a ~ Normal(0, 2)
b ~ Normal(0, 1)
sigma ~ Exponential(1)
```
"""

import pymc as pm
import pytensor.tensor as pt


def missing_predictor_model(data):
    blank = data["x"].isna().to_numpy()
    with pm.Model() as model:
        nu = pm.Normal("nu", 0, 1)
        x_missing = pm.Normal("x_missing", nu, 1, shape=int(blank.sum()))
        pm.Normal("x_seen", nu, 1, observed=data["x"][~blank])
        x = pt.as_tensor(data["x"].fillna(0).to_numpy())[blank].set(x_missing)
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        pm.Normal("y", a + b * x, sigma, observed=data["y"])
    return model
