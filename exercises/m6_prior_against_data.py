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
    raise NotImplementedError


def nt_model(data: pd.DataFrame) -> pm.Model:
    """Normal likelihood, t prior."""
    raise NotImplementedError


def tn_model(data: pd.DataFrame) -> pm.Model:
    """t likelihood, Normal prior."""
    raise NotImplementedError


def tt_model(data: pd.DataFrame) -> pm.Model:
    """t likelihood, t prior."""
    raise NotImplementedError


def tt_on_grid(y: float, points: int) -> np.ndarray:
    """tt_model's posterior for this y, at mu = np.linspace(-5, 15, points), scaled to add up to 1."""
    raise NotImplementedError


# When one of the two is Normal and the other is t, where does the posterior lie?
#   a) Near the centre of the t, because its heavy tails give it more weight.
#   b) Near the centre of the Normal.
#   c) Near the observation, whichever is which.
#   d) Halfway between, because both have a scale of 1.
who_wins = None  # a letter, in quotes


# What does tt_model's posterior look like?
#   a) One peak at 5, like nn_model's but with heavier tails on both sides.
#   b) One peak near 0, since the data outweigh a weak prior.
#   c) Flat from 0 to 10.
#   d) Two peaks, near 0 and near 10.
shape_of_tt = None  # a letter, in quotes
