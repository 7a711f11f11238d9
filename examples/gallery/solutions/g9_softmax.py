"""G9: A choice among three

`y` is 0, 1 or 2. Options 0 and 1 have an element each of `a` and `b`, and option 2 has a score of 0.

Write `softmax_model` for the data `load("choices")`, with the parameters `a` and `b`.

```model
y[i] ~ Categorical(softmax(score[i]))
score[i, k] = a[k] + b[k] * x[i]
a[k] ~ Normal(0, 1.5)
b[k] ~ Normal(0, 1)
```
"""

import numpy as np
import pymc as pm
import pytensor.tensor as pt


def softmax_model(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=2)
        b = pm.Normal("b", 0, 1, shape=2)
        score = pt.concatenate([a + b * data[["x"]].to_numpy(), np.zeros((len(data), 1))], axis=1)
        pm.Categorical("y", p=pm.math.softmax(score, axis=1), observed=data["y"])
    return model
