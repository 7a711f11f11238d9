"""G27: A population that levels off

The true size `n` is 10 in the year before the first row. Each year's `count` measures it with error.

Write `growth_model` for the data `load("census")`, with the parameters `r`, `capacity` and `sigma`.

```model
count[t] ~ LogNormal(log(n[t]), sigma)
n[t] = n[t - 1] * exp(r * (1 - n[t - 1] / capacity))
r ~ Beta(2, 3)
capacity ~ LogNormal(4.5, 0.5)
sigma ~ Exponential(2)
```
"""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt


def growth_model(data):
    with pm.Model() as model:
        r = pm.Beta("r", 2, 3)
        capacity = pm.LogNormal("capacity", 4.5, 0.5)
        sigma = pm.Exponential("sigma", 2)
        n = pytensor.scan(
            lambda n, r, capacity: n * pt.exp(r * (1 - n / capacity)),
            outputs_info=np.float64(10),
            non_sequences=[r, capacity],
            n_steps=len(data),
            return_updates=False,
        )
        pm.LogNormal("count", pt.log(n), sigma, observed=data["count"])
    return model
