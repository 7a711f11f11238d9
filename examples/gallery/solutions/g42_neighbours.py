"""G42: Areas and their neighbours

The rows are areas in a line, and each is a neighbour of the next. `W` is that adjacency matrix.

Write `neighbours_model` for the data `load("coast")`, with the parameters `a`, `phi` and `alpha`.

```model
y[i] ~ Poisson(rate[i])
log(rate[i]) = a + phi[i]
phi ~ CAR(0, W, alpha, tau = 4)
a ~ Normal(2, 1)
alpha ~ Beta(2, 2)
```
"""

import numpy as np
import pymc as pm


def neighbours_model(data):
    adjacent = np.eye(len(data), k=1, dtype=int) + np.eye(len(data), k=-1, dtype=int)
    with pm.Model() as model:
        a = pm.Normal("a", 2, 1)
        alpha = pm.Beta("alpha", 2, 2)
        phi = pm.CAR("phi", np.zeros(len(data)), adjacent, alpha, tau=4)
        pm.Poisson("y", pm.math.exp(a + phi), observed=data["y"])
    return model
