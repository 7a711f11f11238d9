"""L3: Explaining the tanks

Varying intercepts measure how much tanks differ, without saying why. Offer the model the two experimental
treatments as reasons, and follow both WAIC and the variation that is left.

## Data

    from grader.toolkit import load
    data = load("reedfrogs")

One row for each of 48 tanks of reed frog tadpoles. Number the tanks in row order.

- `density`: tadpoles at the start (10, 25 or 35)
- `surv`: how many of them survived, and `propsurv`, their share
- `pred`: whether the tank held predators, "no" or "pred"
- `size`: the tadpoles' size, "big" or "small" (write `data["size"]`: `data.size` is something else)

## Models

All three have an intercept for each tank, with a standard deviation that you must name `sigma_tank`:

```model
surv[i] ~ Binomial(density[i], p[i])
logit(p[i]) = a[tank[i]] + effects[i]
a[j] ~ Normal(a_bar, sigma_tank)
```

They differ in the effects:

- `null_model`: none
- `additive_model`: predation and size, added together
- `interaction_model`: predation, size and their interaction

This exercise is open: the coding (indicators, indices or varying effects), the other names and the priors
are yours. Keep the priors weakly informative on the log-odds scale. A Normal centred on 0 with a standard
deviation from 1 to 3 suits `a_bar` and the effects, and Exponential(1) or HalfNormal(1) suits `sigma_tank`.

Compare your fits with `grader.toolkit.compare`, with a tank as one observation. An intercept for every row
makes WAIC optimistic: it does not score predictions for a new tank.

## Marks

Responding to exactly the stated predictors 4, WAIC 2, `sigma_tank` and how it changes 2.5, and the question
at the end 1.5.
"""

import pandas as pd
import pymc as pm


def null_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts alone."""
    raise NotImplementedError


def additive_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation and size, with no interaction."""
    raise NotImplementedError


def interaction_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation, size and their interaction."""
    raise NotImplementedError


# What changes when the treatments come into the model?
#   a) WAIC and sigma_tank both fall sharply, since they measure the same thing.
#   b) WAIC falls sharply, and sigma_tank stays, since it is a property of the tanks.
#   c) sigma_tank falls to zero, so the tank intercepts are no longer needed.
#   d) sigma_tank about halves, and WAIC hardly moves, since the intercepts fitted well already.
what_the_treatments_change = None  # a letter, in quotes
