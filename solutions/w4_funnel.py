"""W4: The funnel

Two variables and no data are enough to defeat a sampler. Write one distribution in two ways, sample both, and
compare what you get for `v` with what you know it must be.

## Data

There is none. Your functions are given an empty data frame, and can ignore it.

## Models

Both have the scalar parameters `v` and `x`, and this joint distribution. Normal takes a standard deviation.

```model
v ~ Normal(0, 3)
x ~ Normal(0, exp(v))
```

In `centred_model`, `x` is a free variable, just as written.

In `non_centred_model`, the sampler must never see a variable whose prior depends on another. There, `x` is a
`pm.Deterministic`, computed from `v` and a standard Normal variable.

Sample each with `grader.toolkit.fit`, and look at the divergences, and at the effective sample size and the
standard deviation of `v`.

## Marks

The form is the point here, so the right distribution is not enough. The two distributions 3, their forms 4,
and the two questions at the end 3.
"""

import pandas as pd
import pymc as pm


def centred_model(data: pd.DataFrame) -> pm.Model:
    """The funnel as written."""
    with pm.Model() as model:
        v = pm.Normal("v", 0, 3)
        pm.Normal("x", 0, pm.math.exp(v))
    return model


def non_centred_model(data: pd.DataFrame) -> pm.Model:
    """The same funnel, from independent variables."""
    with pm.Model() as model:
        v = pm.Normal("v", 0, 3)
        z = pm.Normal("z", 0, 1)
        pm.Deterministic("x", z * pm.math.exp(v))
    return model


what_goes_wrong = "c"
why_the_rewrite_works = "a"
