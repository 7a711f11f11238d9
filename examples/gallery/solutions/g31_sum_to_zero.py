"""G31: Effects that sum to zero

`a` is the mean of the three values of `kind`, and each has an `effect` around it.

Write `sum_to_zero_model` for the data `load("regression")`, with the parameters `a`, `effect` and
`sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + effect[kind[i]]
effect ~ ZeroSumNormal(1)
a ~ Normal(0, 2)
sigma ~ Exponential(1)
```
"""

import pandas as pd
import pymc as pm


def sum_to_zero_model(data):
    kind = pd.factorize(data["kind"], sort=True)[0]
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        effect = pm.ZeroSumNormal("effect", 1, shape=3)
        sigma = pm.Exponential("sigma", 1)
        pm.Normal("y", a + effect[kind], sigma, observed=data["y"])
    return model
