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


def _tank_intercepts():
    """Non-centred, which samples better once predictors have explained most of the variation."""
    a_bar = pm.Normal("a_bar", 0, 1.5)
    sigma_tank = pm.Exponential("sigma_tank", 1)
    z = pm.Normal("z", 0, 1, dims="tank")
    return pm.Deterministic("a", a_bar + z * sigma_tank, dims="tank")


def _effect(name: str, applies: pd.Series):
    return pm.Normal(name, 0, 1.5) * applies.to_numpy(dtype=float)


def tank_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts alone."""
    with pm.Model(coords={"tank": range(len(data))}) as model:
        log_odds = _tank_intercepts()
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


def pred_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts and predation."""
    with pm.Model(coords={"tank": range(len(data))}) as model:
        log_odds = _tank_intercepts() + _effect("b_pred", data["pred"] == "pred")
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


def size_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts and size."""
    with pm.Model(coords={"tank": range(len(data))}) as model:
        log_odds = _tank_intercepts() + _effect("b_size", data["size"] == "small")
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


def both_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation and size, with no interaction."""
    pred, small = data["pred"] == "pred", data["size"] == "small"
    with pm.Model(coords={"tank": range(len(data))}) as model:
        log_odds = _tank_intercepts() + _effect("b_pred", pred) + _effect("b_size", small)
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


def interaction_model(data: pd.DataFrame) -> pm.Model:
    """Tank intercepts, predation, size and their interaction."""
    pred, small = data["pred"] == "pred", data["size"] == "small"
    with pm.Model(coords={"tank": range(len(data))}) as model:
        log_odds = _tank_intercepts() + _effect("b_pred", pred) + _effect("b_size", small)
        log_odds += _effect("b_both", pred & small)
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


why_sigma_changes = "b"
