"""G38: A drifting rate

The log rate of the counts `y` takes a random step in each year `t`. Its first value has a Normal(1, 1)
prior.

Write `random_walk_model` for the data `load("accidents")`, with the parameters `level` and `step`.

```model
y[t] ~ Poisson(rate[t])
log(rate[t]) = level[t]
level[t] ~ Normal(level[t - 1], step)
step ~ Gamma(4, 10)
```
"""

import pymc as pm


def random_walk_model(data):
    with pm.Model() as model:
        step = pm.Gamma("step", 4, 10)
        level = pm.GaussianRandomWalk("level", sigma=step, init_dist=pm.Normal.dist(1, 1), shape=len(data))
        pm.Poisson("y", pm.math.exp(level), observed=data["y"])
    return model
