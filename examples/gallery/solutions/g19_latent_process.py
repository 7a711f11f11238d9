"""G19: Counts along a coast

Places that are near in `x` have similar counts `y`. `d[i, j]` is the distance between two places, and
`K` has 0.01 more on its diagonal.

Write `latent_process_model` for the data `load("coast")`, with the parameters `a`, `f`, `eta` and `ell`.

```model
y[i] ~ Poisson(rate[i])
log(rate[i]) = a + f[i]
f ~ MvNormal(0, K)
K[i, j] = eta^2 * exp(-d[i, j]^2 / (2 * ell^2))
a ~ Normal(2, 1)
eta ~ Exponential(2)
ell ~ LogNormal(0, 0.5)
```
"""

import pymc as pm


def latent_process_model(data):
    x = data[["x"]].to_numpy()
    with pm.Model() as model:
        a = pm.Normal("a", 2, 1)
        eta = pm.Exponential("eta", 2)
        ell = pm.LogNormal("ell", 0, 0.5)
        kernel = eta**2 * pm.gp.cov.ExpQuad(1, ell)
        f = pm.gp.Latent(cov_func=kernel).prior("f", x, jitter=0.01)
        pm.Poisson("y", pm.math.exp(a + f), observed=data["y"])
    return model
