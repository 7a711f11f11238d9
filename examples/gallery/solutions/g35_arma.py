"""G35: Errors that linger

This is ARMA(1, 1). The first `y` is taken as given, and its error `e` is 0.

Write `arma_model` for the data `load("series")`, with the parameters `phi`, `theta` and `sigma`.

```model
y[t] ~ Normal(mu[t], sigma)
mu[t] = phi * y[t - 1] + theta * e[t - 1]
e[t] = y[t] - mu[t]
phi ~ Normal(0, 0.5)
theta ~ Uniform(-1, 1)
sigma ~ Exponential(1)
```
"""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt


def arma_model(data):
    series = data["y"].to_numpy()
    with pm.Model() as model:
        phi = pm.Normal("phi", 0, 0.5)
        theta = pm.Uniform("theta", -1, 1)
        sigma = pm.Exponential("sigma", 1)
        errors = pytensor.scan(
            lambda last, now, error, phi, theta: now - phi * last - theta * error,
            sequences=[pt.as_tensor(series[:-1]), pt.as_tensor(series[1:])],
            outputs_info=np.float64(0),
            non_sequences=[phi, theta],
            return_updates=False,
        )
        pm.Normal("y", series[1:] - errors, sigma, observed=series[1:])
    return model
