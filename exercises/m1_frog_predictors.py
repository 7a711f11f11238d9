"""M1: Predators, size and the variation among tanks

The experimenters chose which tanks got predators and which got big tadpoles. Add those two treatments to
the varying-intercepts model, alone and together, and watch what happens to the variation among tanks.

## Data

    from grader.toolkit import load
    data = load("reedfrogs")

One row for each of 48 tanks of reed frog tadpoles. Number the tanks in row order.

- `density`: tadpoles at the start (10, 25 or 35)
- `surv`: how many of them survived, and `propsurv`, their share
- `pred`: whether the tank held predators, "no" or "pred"
- `size`: the tadpoles' size, "big" or "small" (write `data["size"]`: `data.size` is something else)

## Models

All five have an intercept for each tank, with a standard deviation that you must name `sigma_tank`:

```model
surv[i] ~ Binomial(density[i], p[i])
logit(p[i]) = a[tank[i]] + effects[i]
a[j] ~ Normal(a_bar, sigma_tank)
```

They differ in the effects:

- `tank_model`: none
- `pred_model`: predation
- `size_model`: size
- `both_model`: predation and size, added together
- `interaction_model`: predation, size and their interaction

This exercise is open: the coding (indicators, indices or varying effects), the other names and the priors
are yours. Keep the priors weakly informative on the log-odds scale. A Normal centred on 0 with a standard
deviation from 1 to 3 suits `a_bar` and the effects, and Exponential(1) or HalfNormal(1) suits `sigma_tank`.

## Marks

Responding to exactly the stated predictors 4.5, `sigma_tank` and how it changes from model to model 4.5,
and the question at the end 1.
"""

import pandas as pd
import pymc as pm


def tank_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts alone."""
    raise NotImplementedError


def pred_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts and predation."""
    raise NotImplementedError


def size_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts and size."""
    raise NotImplementedError


def both_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation and size, with no interaction."""
    raise NotImplementedError


def interaction_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation, size and their interaction."""
    raise NotImplementedError


# What best explains how sigma_tank changes across the five models?
#   a) Any predictor lowers it, since more parameters always leave less variation over.
#   b) It is the variation that the model leaves unexplained, and predation explains much of it.
#   c) Predators make the tanks more alike, so survival varies less where they are present.
#   d) Size has no effect on survival in any tank, so only predation can change it.
why_sigma_changes = None  # a letter, in quotes
