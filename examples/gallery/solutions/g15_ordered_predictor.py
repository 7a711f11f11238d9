"""G15: An ordered predictor

`level` runs from 0 to 3. `b` is the effect of the highest level, and `delta` shares it among the three
steps. `reached[l]` is the sum of the first `l` elements of `delta`.

Write `ordered_predictor_model` for the data `load("schooling")`, with the parameters `a`, `b`, `delta`
and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + b * reached[level[i]]
delta ~ Dirichlet(2, 2, 2)
a ~ Normal(0, 1)
b ~ Normal(0, 2)
sigma ~ Exponential(1)
```
"""

import pymc as pm
import pytensor.tensor as pt


def ordered_predictor_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        b = pm.Normal("b", 0, 2)
        delta = pm.Dirichlet("delta", [2, 2, 2])
        sigma = pm.Exponential("sigma", 1)
        reached = pt.concatenate([[0], pt.cumsum(delta)])
        mu = a + b * reached[data["level"].to_numpy()]
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
