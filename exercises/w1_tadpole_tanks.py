"""W1: Tadpoles in tanks

Some tanks keep more of their tadpoles alive than others. Estimate each tank's survival, first with a prior
that you fix and then with one that the tanks teach the model, and see what the second does to the estimates.

## Data

    from grader.toolkit import load
    data = load("reedfrogs")

One row for each of 48 tanks of reed frog tadpoles. Number the tanks in row order.

- `density`: tadpoles at the start (10, 25 or 35)
- `surv`: how many of them survived, and `propsurv`, their share
- `pred`: whether the tank held predators, "no" or "pred"
- `size`: the tadpoles' size, "big" or "small" (write `data["size"]`: `data.size` is something else)

## Models

`single_model`, with the parameter `a`, gives every tank an intercept from a fixed prior:

```model
surv[i] ~ Binomial(density[i], p[i])
logit(p[i]) = a[tank[i]]
a[j] ~ Normal(0, 1.5)
```

`multilevel_model`, with `a`, `a_bar` and `sigma_tank`, keeps the first two lines and learns the prior:

```model
a[j] ~ Normal(a_bar, sigma_tank)
a_bar ~ Normal(0, 1.5)
sigma_tank ~ Exponential(1)
```

`half_normal_model` is the multilevel model with one line changed:

```model
sigma_tank ~ HalfNormal(1)
```

Normal takes a standard deviation and Exponential a rate. Any way of writing the same model is right, as
long as each named parameter is a variable of the model, free or a `pm.Deterministic`.

## Analyses

Write `shrinkage_by_density` and `new_tanks`, as their docstrings say. Both use `multilevel_model`'s fit.
An analysis is given a `fit` by the grader, so it does not depend on your models. `fit.posterior["a"]` is an
xarray array whose first two dimensions are `chain` and `draw`. Use all of its draws.

## Marks

Models 4, their fits 3, analyses 2, and the two questions at the end 1.
"""

import numpy as np
import pandas as pd
import pymc as pm
from scipy.special import expit


def single_model(data: pd.DataFrame) -> pm.Model:
    """An intercept for each tank, with a fixed prior."""
    raise NotImplementedError


def multilevel_model(data: pd.DataFrame) -> pm.Model:
    """Varying intercepts, with an exponential prior on sigma_tank."""
    raise NotImplementedError


def half_normal_model(data: pd.DataFrame) -> pm.Model:
    """Varying intercepts, with a half-normal prior on sigma_tank."""
    raise NotImplementedError


def shrinkage_by_density(fit, data: pd.DataFrame) -> np.ndarray:
    """Three numbers: the average shrinkage of the tanks of density 10, 25 and 35, in that order.

    A tank's shrinkage is the absolute difference between surv / density and the posterior mean of its
    survival probability p. Turn each draw into a probability first, and then average.
    """
    raise NotImplementedError


def new_tanks(fit, rng: np.random.Generator) -> np.ndarray:
    """A flat array with, for each posterior draw, the survival probability of one new tank.

    Simulate that tank with `rng`, from the population of tanks that the draw describes.
    """
    raise NotImplementedError


# In which tanks does the multilevel estimate lie furthest from the raw proportion, on average?
#   a) Those of density 35, because they weigh most in the estimate of a_bar.
#   b) None in particular, because all the tanks share one sigma_tank.
#   c) Those of density 10, because their own data say least.
#   d) Those whose raw proportion is nearest to the average tank's.
which_tanks_shrink = None  # a letter, in quotes


# multilevel_model has two more parameters than single_model. What happens to WAIC's penalty, the
# effective number of parameters?
#   a) It falls, because the learned prior regularises the intercepts better.
#   b) It rises by about two, one for each of the new parameters.
#   c) It stays at 48, because each tank still has an intercept of its own.
#   d) It rises by far more than two, because every intercept depends on the new parameters.
effective_parameters = None  # a letter, in quotes
