"""G17: Correlated varying slopes

Each `cafe` has an intercept and a slope on `afternoon`. Their covariance `S` has the standard deviations
`sigma_a` and `sigma_b` and the correlation `rho`.

Write `slopes_model` for the data `load("cafes")`, with the parameters `a`, `b`, `a_bar`, `b_bar`,
`sigma_a`, `sigma_b`, `rho` and `sigma`.

```model
wait[i] ~ Normal(mu[i], sigma)
mu[i] = a[cafe[i]] + b[cafe[i]] * afternoon[i]
(a[j], b[j]) ~ MvNormal((a_bar, b_bar), S)
a_bar ~ Normal(5, 2)
b_bar ~ Normal(-1, 0.5)
sigma_a, sigma_b ~ Exponential(1)
rho ~ LKJ(2)
sigma ~ Exponential(1)
```
"""

import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def slopes_model(data):
    cafe = pd.factorize(data["cafe"], sort=True)[0]
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 5, 2)
        b_bar = pm.Normal("b_bar", -1, 0.5)
        chol, corr, sds = pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Exponential.dist(1))
        pm.Deterministic("sigma_a", sds[0])
        pm.Deterministic("sigma_b", sds[1])
        pm.Deterministic("rho", corr[0, 1])
        effects = pm.MvNormal("effects", pt.stack([a_bar, b_bar]), chol=chol, shape=(8, 2))
        a = pm.Deterministic("a", effects[:, 0])
        b = pm.Deterministic("b", effects[:, 1])
        sigma = pm.Exponential("sigma", 1)
        mu = a[cafe] + b[cafe] * data["afternoon"].to_numpy()
        pm.Normal("wait", mu, sigma, observed=data["wait"])
    return model
