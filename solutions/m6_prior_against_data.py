"""M6: When the prior and the data disagree

One observation says 0, and the prior says 10. Who wins depends on their tails. Try all four pairings of a
Normal and a Student t.

## Data

    from grader.toolkit import load
    data = load("one_point")

One row, with `y` equal to 0. Read it from `data`, as you would any outcome.

## Models

Each has the one parameter `mu`. The first letter of its name is the likelihood and the second is the prior.
Normal takes a mean and a standard deviation, and StudentT its degrees of freedom, a location and a scale.

`nn_model`:

```model
y ~ Normal(mu, 1)
mu ~ Normal(10, 1)
```

`nt_model`:

```model
y ~ Normal(mu, 1)
mu ~ StudentT(2, 10, 1)
```

`tn_model`:

```model
y ~ StudentT(2, mu, 1)
mu ~ Normal(10, 1)
```

`tt_model`:

```model
y ~ StudentT(2, mu, 1)
mu ~ StudentT(2, 10, 1)
```

## Analysis

A short chain or a quadratic approximation can mislead you here. With one parameter you need neither, since a
grid gives the posterior as exactly as you like. Write `tt_on_grid`, as its docstring says, and plot it.
Do not round its result.

## Marks

Models 4, their posteriors 2.5, the analysis 1.5, and the two questions at the end 2.
"""

import numpy as np
import pandas as pd
import pymc as pm
from scipy import stats


def nn_model(data: pd.DataFrame) -> pm.Model:
    """Normal likelihood, Normal prior."""
    with pm.Model() as model:
        mu = pm.Normal("mu", 10, 1)
        pm.Normal("y", mu, 1, observed=data["y"])
    return model


def nt_model(data: pd.DataFrame) -> pm.Model:
    """Normal likelihood, t prior."""
    with pm.Model() as model:
        mu = pm.StudentT("mu", nu=2, mu=10, sigma=1)
        pm.Normal("y", mu, 1, observed=data["y"])
    return model


def tn_model(data: pd.DataFrame) -> pm.Model:
    """t likelihood, Normal prior."""
    with pm.Model() as model:
        mu = pm.Normal("mu", 10, 1)
        pm.StudentT("y", nu=2, mu=mu, sigma=1, observed=data["y"])
    return model


def tt_model(data: pd.DataFrame) -> pm.Model:
    """t likelihood, t prior."""
    with pm.Model() as model:
        mu = pm.StudentT("mu", nu=2, mu=10, sigma=1)
        pm.StudentT("y", nu=2, mu=mu, sigma=1, observed=data["y"])
    return model


def tt_on_grid(y: float, points: int) -> np.ndarray:
    """tt_model's posterior for this y, at mu = np.linspace(-5, 15, points), scaled to add up to 1."""
    mu = np.linspace(-5, 15, points)
    density = stats.t.pdf(y, df=2, loc=mu) * stats.t.pdf(mu, df=2, loc=10)
    return density / density.sum()


who_wins = "b"
shape_of_tt = "d"
