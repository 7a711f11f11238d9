"""G10: Censored waiting times

The study ended after 3 weeks, so a `time` of 3 means at least 3.

Write `censored_model` for the data `load("waits")`, with the parameters `a` and `b`.

```model
time[i] ~ Censored(Exponential(rate[i]), upper = 3)
log(rate[i]) = a + b * x[i]
a ~ Normal(0, 1)
b ~ Normal(0, 0.5)
```
"""

import pymc as pm


def censored_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        b = pm.Normal("b", 0, 0.5)
        rate = pm.math.exp(a + b * data["x"].to_numpy())
        pm.Censored("time", pm.Exponential.dist(rate), lower=None, upper=3, observed=data["time"])
    return model
