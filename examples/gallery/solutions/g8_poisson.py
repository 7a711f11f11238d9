"""G8: Counts with an exposure

`y` events were counted over a number of `days` that differs from row to row.

Write `poisson_model` for the data `load("counts")`, with the parameters `a` and `b`.

```model
y[i] ~ Poisson(rate[i])
log(rate[i]) = log(days[i]) + a + b * x[i]
a ~ Normal(0, 1)
b ~ Normal(0, 0.5)
```
"""

import numpy as np
import pymc as pm


def poisson_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        b = pm.Normal("b", 0, 0.5)
        rate = pm.math.exp(np.log(data["days"].to_numpy()) + a + b * data["x"].to_numpy())
        pm.Poisson("y", rate, observed=data["y"])
    return model
