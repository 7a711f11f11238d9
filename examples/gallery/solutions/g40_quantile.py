"""G40: The upper quartile

The line is the 0.75 quantile of `y`. The likelihood is PyMC's `AsymmetricLaplace`, whose `b` is `1 /
scale`.

Write `quantile_model` for the data `load("regression")`, with the parameters `a`, `b` and `scale`.

```model
y[i] ~ AsymmetricLaplace(mu[i], 1 / scale, q = 0.75)
mu[i] = a + b * x[i]
a ~ Normal(0, 2)
b ~ Normal(0, 1)
scale ~ Exponential(1)
```
"""

import pymc as pm


def quantile_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        scale = pm.Exponential("scale", 1)
        mu = a + b * data["x"].to_numpy()
        pm.AsymmetricLaplace("y", mu=mu, b=1 / scale, q=0.75, observed=data["y"])
    return model
