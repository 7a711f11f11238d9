"""G34: An autoregression

Each `y` depends on the one before. The first has a Normal(0, 2) distribution.

Write `autoregression_model` for the data `load("series")`, with the parameters `a`, `rho` and `sigma`.

```model
y[t] ~ Normal(a + rho * y[t - 1], sigma)
a ~ Normal(0, 1)
rho ~ Uniform(-1, 1)
sigma ~ Exponential(1)
```
"""

import pymc as pm
import pytensor.tensor as pt


def autoregression_model(data):
    series = data["y"].to_numpy()
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        rho = pm.Uniform("rho", -1, 1)
        sigma = pm.Exponential("sigma", 1)
        pm.AR(
            "y",
            pt.stack([a, rho]),
            sigma=sigma,
            constant=True,
            init_dist=pm.Normal.dist(0, 2),
            observed=series,
        )
    return model
