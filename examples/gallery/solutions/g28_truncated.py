"""G28: A truncated outcome

Only cases with a `y` above 0 were recorded.

Write `truncated_model` for the data `load("recruits")`, with the parameters `a`, `b` and `sigma`.

```model
y[i] ~ TruncatedNormal(mu[i], sigma, lower = 0)
mu[i] = a + b * x[i]
a ~ Normal(0, 2)
b ~ Normal(0, 1)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def truncated_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        mu = a + b * data["x"].to_numpy()
        pm.TruncatedNormal("y", mu, sigma, lower=0, observed=data["y"])
    return model
