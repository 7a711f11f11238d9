"""G20: Errors that are correlated by distance

`y` is a Gaussian process with noise. `d[i, j]` is the distance in `x` between two rows, and `K` has
`sigma^2` more on its diagonal.

Write `marginal_process_model` for the data `load("transect")`, with the parameters `eta`, `ell` and
`sigma`.

```model
y ~ MvNormal(0, K)
K[i, j] = eta^2 * exp(-d[i, j]^2 / (2 * ell^2))
eta ~ Exponential(1)
ell ~ LogNormal(0, 0.5)
sigma ~ HalfNormal(0.5)
```
"""

import pymc as pm


def marginal_process_model(data):
    x = data[["x"]].to_numpy()
    with pm.Model() as model:
        eta = pm.Exponential("eta", 1)
        ell = pm.LogNormal("ell", 0, 0.5)
        sigma = pm.HalfNormal("sigma", 0.5)
        kernel = eta**2 * pm.gp.cov.ExpQuad(1, ell)
        pm.gp.Marginal(cov_func=kernel).marginal_likelihood("y", x, data["y"].to_numpy(), sigma, jitter=0)
    return model
