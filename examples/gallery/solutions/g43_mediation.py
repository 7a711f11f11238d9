"""G43: Two outcomes

`q` may act on `w` directly, and through `e`.

Write `mediation_model` for the data `load("wages")`, with the parameters `b_qe`, `b_qw`, `b_ew`,
`sigma_e` and `sigma_w`.

```model
e[i] ~ Normal(b_qe * q[i], sigma_e)
w[i] ~ Normal(b_qw * q[i] + b_ew * e[i], sigma_w)
b_qe, b_qw, b_ew ~ Normal(0, 1)
sigma_e, sigma_w ~ Exponential(1)
```
"""

import pymc as pm


def mediation_model(data):
    q, schooling = data["q"].to_numpy(), data["e"].to_numpy()
    with pm.Model() as model:
        b_qe = pm.Normal("b_qe", 0, 1)
        b_qw = pm.Normal("b_qw", 0, 1)
        b_ew = pm.Normal("b_ew", 0, 1)
        sigma_e = pm.Exponential("sigma_e", 1)
        sigma_w = pm.Exponential("sigma_w", 1)
        pm.Normal("e", b_qe * q, sigma_e, observed=schooling)
        pm.Normal("w", b_qw * q + b_ew * schooling, sigma_w, observed=data["w"])
    return model
