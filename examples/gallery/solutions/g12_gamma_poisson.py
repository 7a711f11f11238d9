"""G12: Over-dispersed counts

The counts `y` vary more than a Poisson distribution allows. `phi` is PyMC's `alpha`.

Write `gamma_poisson_model` for the data `load("counts")`, with the parameters `a`, `b` and `phi`.

```model
y[i] ~ NegativeBinomial(rate[i], phi)
log(rate[i]) = a + b * x[i]
a ~ Normal(1, 1)
b ~ Normal(0, 0.5)
phi ~ Exponential(0.5)
```
"""

import pymc as pm


def gamma_poisson_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 1, 1)
        b = pm.Normal("b", 0, 0.5)
        phi = pm.Exponential("phi", 0.5)
        rate = pm.math.exp(a + b * data["x"].to_numpy())
        pm.NegativeBinomial("y", mu=rate, alpha=phi, observed=data["y"])
    return model
