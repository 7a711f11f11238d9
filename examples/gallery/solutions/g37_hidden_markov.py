"""G37: Two hidden states

A hidden `state` starts as 0 or 1 with equal chances, and keeps its value from one row to the next with
the chance `stay`. Sum it out by the forward algorithm.

Write `hidden_markov_model` for the data `load("clusters")`, with the parameters `stay`, `mu` and
`sigma`.

```model
y[t] ~ Normal(mu[state[t]], sigma)
stay ~ Beta(4, 2)
mu[k] ~ Normal((-2, 2), 0.5)
sigma ~ Exponential(1)
```
"""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt


def hidden_markov_model(data):
    with pm.Model() as model:
        stay = pm.Beta("stay", 4, 2)
        mu = pm.Normal("mu", [-2, 2], 0.5)
        sigma = pm.Exponential("sigma", 1)
        moves = pt.log(pt.where(np.eye(2), stay, 1 - stay))
        emitted = pm.logp(pm.Normal.dist(mu, sigma), data[["y"]].to_numpy())
        forward = pytensor.scan(
            lambda now, before, moves: now + pt.logsumexp(before[:, None] + moves, axis=0),
            sequences=emitted[1:],
            outputs_info=np.log(0.5) + emitted[0],
            non_sequences=moves,
            return_updates=False,
        )
        pm.Potential("y", pt.logsumexp(forward[-1]))
    return model
