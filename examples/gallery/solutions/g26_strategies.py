"""G26: Hidden strategies

A child follows the majority, follows the minority or picks at random, with the chances `share`. `y` is 0
for the majority's option, 1 for the minority's and 2 for the third.

Write `strategies_model` for the data `load("choices")`, with the parameter `share`.

```model
y[i] ~ Categorical(share[0] + share[2] / 3, share[1] + share[2] / 3, share[2] / 3)
share ~ Dirichlet(4, 4, 4)
```
"""

import numpy as np
import pymc as pm


def strategies_model(data):
    with pm.Model() as model:
        share = pm.Dirichlet("share", [4, 4, 4])
        p = pm.math.dot(share, np.array([[1, 0, 0], [0, 1, 0], [1 / 3, 1 / 3, 1 / 3]]))
        pm.Categorical("y", p, observed=data["y"])
    return model
