"""G7: Logistic regression

Of `n` insects that were given each `dose`, `dead` died.

Write `binomial_model` for the data `load("doses")`, with the parameters `a` and `b`.

```model
dead[i] ~ Binomial(n[i], p[i])
logit(p[i]) = a + b * dose[i]
a ~ Normal(0, 1.5)
b ~ Normal(0, 1)
```
"""

import pymc as pm


def binomial_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5)
        b = pm.Normal("b", 0, 1)
        p = pm.math.invlogit(a + b * data["dose"].to_numpy())
        pm.Binomial("dead", n=data["n"].to_numpy(), p=p, observed=data["dead"])
    return model
