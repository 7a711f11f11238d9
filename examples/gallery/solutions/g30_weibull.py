"""G30: Lifetimes

`x` stretches or shortens a part's lifetime, `time`.

Write `weibull_model` for the data `load("lifetimes")`, with the parameters `a`, `b` and `k`.

```model
time[i] ~ Weibull(k, scale[i])
log(scale[i]) = a + b * x[i]
a ~ Normal(0, 2)
b ~ Normal(0, 1)
k ~ LogNormal(0, 0.5)
```
"""

import pymc as pm


def weibull_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        k = pm.LogNormal("k", 0, 0.5)
        scale = pm.math.exp(a + b * data["x"].to_numpy())
        pm.Weibull("time", k, scale, observed=data["time"])
    return model
