"""G18: An instrumental variable

`q` moves schooling `e`, which moves wages `w`. The errors of the two outcomes have the covariance `S`,
with the standard deviations `sigma_e` and `sigma_w` and the correlation `rho`.

Write `instrument_model` for the data `load("wages")`, with the parameters `b_q`, `b_e`, `sigma_e`,
`sigma_w` and `rho`.

```model
(e[i], w[i]) ~ MvNormal((b_q * q[i], b_e * e[i]), S)
b_q ~ Normal(0, 1)
b_e ~ Normal(0, 0.5)
sigma_e, sigma_w ~ Exponential(1)
rho ~ Uniform(-1, 1)
```
"""

import pymc as pm
import pytensor.tensor as pt


def instrument_model(data):
    with pm.Model() as model:
        b_q = pm.Normal("b_q", 0, 1)
        b_e = pm.Normal("b_e", 0, 0.5)
        sigma_e = pm.Exponential("sigma_e", 1)
        sigma_w = pm.Exponential("sigma_w", 1)
        rho = pm.Uniform("rho", -1, 1)
        shared = rho * sigma_e * sigma_w
        cov = pt.stacklists([[sigma_e**2, shared], [shared, sigma_w**2]])
        mu = pt.stack([b_q * data["q"].to_numpy(), b_e * data["e"].to_numpy()], axis=1)
        pm.MvNormal("outcomes", mu, cov=cov, observed=data[["e", "w"]].to_numpy())
    return model
