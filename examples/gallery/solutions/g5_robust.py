"""G5: Robust regression

The errors of `y` may have thick tails, so their degrees of freedom are a parameter.

Write `robust_model` for the data `load("regression")`, with the parameters `a`, `b`, `nu` and `sigma`.

```model
y[i] ~ StudentT(nu, mu[i], sigma)
mu[i] = a + b * x[i]
a ~ Normal(0, 2)
b ~ Normal(0, 1)
nu ~ Gamma(2, 0.1)
sigma ~ HalfNormal(2)
```
"""

import pymc as pm


def robust_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        nu = pm.Gamma("nu", 2, 0.1)
        sigma = pm.HalfNormal("sigma", 2)
        mu = a + b * data["x"].to_numpy()
        pm.StudentT("y", nu=nu, mu=mu, sigma=sigma, observed=data["y"])
    return model
