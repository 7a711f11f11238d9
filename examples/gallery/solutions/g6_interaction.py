"""G6: An interaction

The slope of `y` on `x` may depend on `z`.

Write `interaction_model` for the data `load("regression")`, with the parameters `a`, `b_x`, `b_z`,
`b_xz` and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + b_x * x[i] + b_z * z[i] + b_xz * x[i] * z[i]
a ~ Normal(0, 2)
b_x ~ Normal(0, 1)
b_z ~ Normal(0, 1)
b_xz ~ Normal(0, 0.25)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def interaction_model(data):
    x, z = data["x"].to_numpy(), data["z"].to_numpy()
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b_x = pm.Normal("b_x", 0, 1)
        b_z = pm.Normal("b_z", 0, 1)
        b_xz = pm.Normal("b_xz", 0, 0.25)
        sigma = pm.Exponential("sigma", 1)
        mu = a + b_x * x + b_z * z + b_xz * x * z
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
