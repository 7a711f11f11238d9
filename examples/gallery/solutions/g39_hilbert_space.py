"""G39: An approximate Gaussian process

`f` is PyMC's `HSGP` over `x`, with `m=[6]`, `L=[4]` and a Matern 5/2 kernel whose amplitude is `eta` and
whose length scale is `ell`. Its standard Normal coefficients are `f_hsgp_coeffs`.

Write `hilbert_space_model` for the data `load("curve")`, with the parameters `f_hsgp_coeffs`, `eta`,
`ell` and `sigma`.

```model
y[i] ~ Normal(f[i], sigma)
eta ~ Gamma(4, 4)
ell ~ LogNormal(0, 0.3)
sigma ~ Exponential(1)
```
"""

import pymc as pm


def hilbert_space_model(data):
    x = data[["x"]].to_numpy()
    with pm.Model() as model:
        eta = pm.Gamma("eta", 4, 4)
        ell = pm.LogNormal("ell", 0, 0.3)
        sigma = pm.Exponential("sigma", 1)
        kernel = eta**2 * pm.gp.cov.Matern52(1, ell)
        f = pm.gp.HSGP(m=[6], L=[4], cov_func=kernel).prior("f", x)
        pm.Normal("y", f, sigma, observed=data["y"])
    return model
