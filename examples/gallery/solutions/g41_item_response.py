"""G41: People and questions

Each `person` answered each `item`, and `correct` is 1 or 0.

Write `item_response_model` for the data `load("quiz")`, with the parameters `ability`, `difficulty` and
`sigma_item`.

```model
correct[i] ~ Bernoulli(p[i])
logit(p[i]) = ability[person[i]] - difficulty[item[i]]
ability[j] ~ Normal(0, 1)
difficulty[k] ~ Normal(0, sigma_item)
sigma_item ~ Gamma(4, 4)
```
"""

import pymc as pm


def item_response_model(data):
    person, item = data["person"].to_numpy(), data["item"].to_numpy()
    with pm.Model() as model:
        ability = pm.Normal("ability", 0, 1, shape=12)
        sigma_item = pm.Gamma("sigma_item", 4, 4)
        difficulty = pm.Normal("difficulty", 0, sigma_item, shape=5)
        pm.Bernoulli("correct", logit_p=ability[person] - difficulty[item], observed=data["correct"])
    return model
