"""G21: An outcome measured with error

Each `y` estimates a true value, with the standard error `se`.

Write `measurement_error_model` for the data `load("surveys")`, with the parameters `truth`, `a`, `b` and
`sigma`.

```model
y[i] ~ Normal(truth[i], se[i])
truth[i] ~ Normal(a + b * x[i], sigma)
a ~ Normal(0, 1)
b ~ Normal(0, 0.5)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def measurement_error_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        b = pm.Normal("b", 0, 0.5)
        sigma = pm.Exponential("sigma", 1)
        truth = pm.Normal("truth", a + b * data["x"].to_numpy(), sigma)
        pm.Normal("y", truth, data["se"].to_numpy(), observed=data["y"])
    return model
