"""G11: Over-dispersed proportions

Of `n` insects in each batch, `dead` died. Batches differ by more than their `dose` explains.

Write `beta_binomial_model` for the data `load("doses")`, with the parameters `a`, `b` and `theta`.

```model
dead[i] ~ BetaBinomial(n[i], p[i] * theta, (1 - p[i]) * theta)
logit(p[i]) = a + b * dose[i]
a ~ Normal(0, 1.5)
b ~ Normal(0, 1)
theta ~ Gamma(2, 0.1)
```
"""

import pymc as pm


def beta_binomial_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5)
        b = pm.Normal("b", 0, 1)
        theta = pm.Gamma("theta", 2, 0.1)
        p = pm.math.invlogit(a + b * data["dose"].to_numpy())
        pm.BetaBinomial(
            "dead", n=data["n"].to_numpy(), alpha=p * theta, beta=(1 - p) * theta, observed=data["dead"]
        )
    return model
