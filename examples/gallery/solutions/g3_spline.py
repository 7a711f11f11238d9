"""G3: A cubic spline

`B` holds the seven cubic B-splines of `x` whose knots are -2, -1, 0, 1 and 2, with the two end knots
repeated four times.

Write `spline_model` for the data `load("curve")`, with the parameters `a`, `w` and `sigma`.

```model
y[i] ~ Normal(mu[i], sigma)
mu[i] = a + dot(B[i], w)
a ~ Normal(0, 2)
w[k] ~ Normal(0, 1)
sigma ~ Exponential(1)
```
"""

import pymc as pm
from scipy.interpolate import BSpline


def spline_model(data):
    knots = [-2, -2, -2, -2, -1, 0, 1, 2, 2, 2, 2]
    basis = BSpline.design_matrix(data["x"], knots, 3).toarray()
    with pm.Model() as model:
        a = pm.Normal("a", 0, 2)
        w = pm.Normal("w", 0, 1, shape=7)
        sigma = pm.Exponential("sigma", 1)
        mu = a + pm.math.dot(basis, w)
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
