"""G2: A parabola

`y` rises and falls with `x`.

Write `polynomial_model` for the data `load("curve")`, with the parameters `a`, `b1`, `b2` and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + b1 * x[i] + b2 * x[i]^2
a ~ Normal(0, 2)
b1 ~ Normal(0, 1)
b2 ~ Normal(0, 0.5)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def polynomial_model(data):
    x = data["x"].to_numpy()
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        b1 = pm.Normal("b1", 0, 1)
        b2 = pm.Normal("b2", 0, 0.5)
        sigma = pm.Exponential("sigma", 1)
        mu = a + b1 * x + b2 * x**2
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
