"""G36: Calm and stormy spells

This is GARCH(1, 1). The first standard deviation `s` is 1.

Write `garch_model` for the data `load("returns")`, with the parameters `omega`, `alpha` and `beta`.

```model
y[t] ~ Normal(0, s[t])
s[t]^2 = omega + alpha * y[t - 1]^2 + beta * s[t - 1]^2
omega ~ HalfNormal(1)
alpha ~ Beta(2, 5)
beta ~ Beta(3, 3)
```
"""

import pymc as pm


def garch_model(data):
    series = data["y"].to_numpy()
    with pm.Model() as model:
        omega = pm.HalfNormal("omega", 1)
        alpha = pm.Beta("alpha", 2, 5)
        beta = pm.Beta("beta", 3, 3)
        pm.GARCH11("y", omega, alpha, beta, initial_vol=1.0, observed=series)
    return model
