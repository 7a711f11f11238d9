"""G16: A predictor of the groups

Each house has a reading `y` and a `county`. `load("counties")` has each county's `soil`, in no special
order.

Write `two_tables_model` for the data `load("houses")`, with the parameters `a`, `g0`, `g1`,
`sigma_county` and `sigma`.

```model
y[i] ~ Normal(a[county[i]], sigma)
a[j] ~ Normal(g0 + g1 * soil[j], sigma_county)
g0 ~ Normal(0, 2)
g1 ~ Normal(0, 1)
sigma_county ~ Exponential(1)
sigma ~ Exponential(1)
```
"""

import pandas as pd
import pymc as pm

from grader.toolkit import load


def two_tables_model(data):
    counties = load("counties")
    county = pd.Index(counties["county"]).get_indexer(data["county"])
    with pm.Model() as model:
        g0 = pm.Normal("g0", 0, 2)
        g1 = pm.Normal("g1", 0, 1)
        sigma_county = pm.Exponential("sigma_county", 1)
        a = pm.Normal("a", g0 + g1 * counties["soil"].to_numpy(), sigma_county, shape=len(counties))
        sigma = pm.Exponential("sigma", 1)
        pm.Normal("y", a[county], sigma, observed=data["y"])
    return model
