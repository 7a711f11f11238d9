"""G24: Present but unseen

A species is present at a site if `z` is 1. It was seen on `y` of the site's `visits`. You may sum `z`
out.

Write `latent_class_model` for the data `load("sites")`, with the parameters `psi` and `p`.

```model
y[i] ~ Binomial(visits[i], z[i] * p)
z[i] ~ Bernoulli(psi)
psi ~ Beta(2, 2)
p ~ Beta(2, 3)
```
"""

import numpy as np
import pymc as pm


def latent_class_model(data):
    with pm.Model() as model:
        psi = pm.Beta("psi", 2, 2)
        p = pm.Beta("p", 2, 3)
        z = pm.Bernoulli("z", psi, shape=len(data), initval=np.ones(len(data), int))
        pm.Binomial("y", data["visits"].to_numpy(), z * p, observed=data["y"])
    return model
