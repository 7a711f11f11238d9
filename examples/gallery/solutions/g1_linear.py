"""G1: A straight line

`weight` and `height` are in kilograms and centimetres. The slope is known to be positive.

Write `linear_model` for the data `load("heights")`, with the parameters `a`, `b` and `sigma`.

```model
height[i] ~ Normal(mu[i], sigma)
mu[i] = a + b * (weight[i] - mean(weight))
a ~ Normal(170, 20)
b ~ LogNormal(0, 1)
sigma ~ Uniform(0, 50)
```
"""

import pymc as pm


def linear_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 170, 20)
        b = pm.LogNormal("b", 0, 1)
        sigma = pm.Uniform("sigma", 0, 50)
        mu = a + b * (data["weight"] - data["weight"].mean()).to_numpy()
        pm.Normal("height", mu, sigma, observed=data["height"])
    return model
