"""G13: Too many zeros

A share `psi` of visitors fish, and catch a Poisson number `y`. The others catch nothing.

Write `zero_inflated_model` for the data `load("catches")`, with the parameters `psi`, `a` and `b`.

```model
y[i] ~ ZeroInflatedPoisson(psi, rate[i])
log(rate[i]) = a + b * x[i]
psi ~ Beta(4, 2)
a ~ Normal(1, 1)
b ~ Normal(0, 0.5)
```
"""

import pymc as pm


def zero_inflated_model(data):
    with pm.Model() as model:
        psi = pm.Beta("psi", 4, 2)
        a = pm.Normal("a", 1, 1)
        b = pm.Normal("b", 0, 0.5)
        rate = pm.math.exp(a + b * data["x"].to_numpy())
        pm.ZeroInflatedPoisson("y", psi=psi, mu=rate, observed=data["y"])
    return model
