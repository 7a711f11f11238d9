"""M2: Comparing the frog models by WAIC

Do the predictors of M1 improve prediction? Write WAIC yourself, and compare the five models with it.

## Data

    from grader.toolkit import load
    data = load("reedfrogs")

One row for each of 48 tanks of reed frog tadpoles. Number the tanks in row order.

- `density`: tadpoles at the start (10, 25 or 35)
- `surv`: how many of them survived, and `propsurv`, their share
- `pred`: whether the tank held predators, "no" or "pred"
- `size`: the tadpoles' size, "big" or "small" (write `data["size"]`: `data.size` is something else)

## Models

Use your five models from M1: `tank_model`, `pred_model`, `size_model`, `both_model` and
`interaction_model`, each with its `sigma_tank`. Paste them here, or import them and hand in both files:

    from m1_frog_predictors import tank_model, pred_model, size_model, both_model, interaction_model

## Analyses

`log_lik` is a NumPy matrix of log likelihoods, with a row for each posterior draw s and a column for each
of the n tanks i. Means and variances in the first two lines are over the draws:

```model
lppd[i] = log(mean(exp(log_lik[s, i])))
penalty[i] = var(log_lik[s, i])
waic[i] = -2 * (lppd[i] - penalty[i])
```

A model's WAIC is the sum of `waic[i]`. If `d[i]` is the difference between two models' `waic[i]`, the
standard error of the difference between their WAICs is `sqrt(n * var(d))`. Every variance here is the sample
variance, `ddof=1`.

Write `pointwise_lppd`, `pointwise_penalty`, `total_waic` and `compare_models` with NumPy, SciPy and pandas.
You may check them against `grader.toolkit`, but calling its WAIC, or ArviZ's, earns nothing. Do not round.

With an intercept for every row, WAIC is optimistic: each tank has helped to fit its own intercept, so the
score does not tell you how well a new tank would be predicted.

## Marks

The models' predictors 1.25, their WAICs and order 2.25, analyses 5.5, and the question at the end 1.
"""

import numpy as np
import pandas as pd
import pymc as pm  # noqa: F401
from scipy.special import logsumexp


def tank_model(data):
    """Paste yours from m1_frog_predictors.py, or replace this function with an import of it."""
    raise NotImplementedError


def pred_model(data):
    """Paste yours from m1_frog_predictors.py, or replace this function with an import of it."""
    raise NotImplementedError


def size_model(data):
    """Paste yours from m1_frog_predictors.py, or replace this function with an import of it."""
    raise NotImplementedError


def both_model(data):
    """Paste yours from m1_frog_predictors.py, or replace this function with an import of it."""
    raise NotImplementedError


def interaction_model(data):
    """Paste yours from m1_frog_predictors.py, or replace this function with an import of it."""
    raise NotImplementedError


def pointwise_lppd(log_lik: np.ndarray) -> np.ndarray:
    """lppd[i], one number for each column."""
    raise NotImplementedError


def pointwise_penalty(log_lik: np.ndarray) -> np.ndarray:
    """penalty[i], one number for each column."""
    raise NotImplementedError


def total_waic(log_lik: np.ndarray) -> float:
    """The model's WAIC."""
    raise NotImplementedError


def compare_models(log_liks: dict[str, np.ndarray]) -> pd.DataFrame:
    """A table indexed by the models' names and sorted from the lowest WAIC up, with three columns.

    "waic" is the model's WAIC, "d_waic" is that minus the lowest, and "d_se" is the standard error of
    that difference. The last two are 0 in the first row.
    """
    raise NotImplementedError


# What does the comparison of the five models show?
#   a) The model with the lowest WAIC is the true one, and the other four can be discarded.
#   b) Predation has no effect on survival, or its models would be far ahead of the others.
#   c) The models with predation predict far better, in step with their smaller sigma_tank.
#   d) A tie: tank intercepts can absorb what the predictors would explain.
what_waic_says = None  # a letter, in quotes
