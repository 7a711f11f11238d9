"""G14: Ratings

`y` is a rating from 0 to 3. The three `cutpoints` are in increasing order.

Write `ordered_outcome_model` for the data `load("ratings")`, with the parameters `cutpoints` and `b`.

```model
y[i] ~ OrderedLogit(phi[i], cutpoints)
phi[i] = b * x[i]
cutpoints[k] ~ Normal(0, 1.5)
b ~ Normal(0, 1)
```
"""

import pymc as pm


def ordered_outcome_model(data):
    ordered = pm.distributions.transforms.ordered
    with pm.Model() as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=3, transform=ordered, initval=[-1, 0, 1])
        b = pm.Normal("b", 0, 1)
        phi = b * data["x"].to_numpy()
        pm.OrderedLogistic("y", phi, cutpoints, observed=data["y"], compute_p=False)
    return model
