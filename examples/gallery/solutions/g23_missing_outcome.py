"""G23: An outcome with blanks

Some values of `y` are blank, for reasons that have nothing to do with `y`.

Write `missing_outcome_model` for the data `load("gaps_in_y")`, with the parameters `a`, `b` and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + b * x[i]
a ~ Normal(0, 2)
b ~ Normal(0, 1)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def missing_outcome_model(data):
    rows = data.dropna()
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        mu = a + b * rows["x"].to_numpy()
        pm.Normal("y", mu, sigma, observed=rows["y"])
    return model
