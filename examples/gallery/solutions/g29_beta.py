"""G29: A share of the whole

`y` lies between 0 and 1.

Write `beta_model` for the data `load("cover")`, with the parameters `a`, `b` and `kappa`.

```model
y[i] ~ Beta(m[i] * kappa, (1 - m[i]) * kappa)
logit(m[i]) = a + b * x[i]
a ~ Normal(0, 1.5)
b ~ Normal(0, 1)
kappa ~ Gamma(2, 0.1)
```
"""

import pymc as pm


def beta_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5)
        b = pm.Normal("b", 0, 1)
        kappa = pm.Gamma("kappa", 2, 0.1)
        m = pm.math.invlogit(a + b * data["x"].to_numpy())
        pm.Beta("y", m * kappa, (1 - m) * kappa, observed=data["y"])
    return model
