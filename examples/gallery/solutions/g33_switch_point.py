"""G33: A change of rate

The rate of the counts `y` is `early` while `t` is below `switch`, and `late` from then on. You may sum
`switch` out.

Write `switch_point_model` for the data `load("accidents")`, with the parameters `early` and `late`.

```model
y[t] ~ Poisson(rate[t])
switch ~ DiscreteUniform(1, 19)
early ~ Exponential(0.25)
late ~ Exponential(1)
```
"""

import pymc as pm


def switch_point_model(data):
    t = data["t"].to_numpy()
    with pm.Model() as model:
        switch = pm.DiscreteUniform("switch", 1, 19)
        early = pm.Exponential("early", 0.25)
        late = pm.Exponential("late", 1)
        rate = pm.math.where(t < switch, early, late)
        pm.Poisson("y", rate, observed=data["y"])
    return model
