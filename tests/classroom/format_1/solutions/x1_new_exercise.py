"""X1: New exercise

This docstring is the statement that students read, in Markdown.

`grader.toolkit.load("example")` gives eight measurements `y`. Write `mean_model`, with the parameters
`mu` and `sigma`:

```model
y[i] ~ Normal(mu, sigma)
mu ~ Normal(0, 20)
sigma ~ HalfNormal(3)
```
"""

import pandas as pd
import pymc as pm


def mean_model(data: pd.DataFrame) -> pm.Model:
    """The stub keeps this signature and docstring, and drops the body."""
    with pm.Model() as model:
        mu = pm.Normal("mu", 0, 20)
        sigma = pm.HalfNormal("sigma", 3)
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
