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
    raise NotImplementedError


def non_centred_model(data: pd.DataFrame) -> pm.Model:
    """The same funnel, from independent variables."""
    raise NotImplementedError


# What is wrong with the centred model's draws of v?
#   a) Nothing but their number: they are unbiased, so thinning the chain would mend them.
#   b) They follow another distribution, because the two models define different priors.
#   c) They miss the low values, where the funnel is narrow.
#   d) They spread too widely, because each divergence throws the chain far out.
what_goes_wrong = None  # a letter, in quotes


# Why does the non-centred model sample well?
#   a) The sampler explores two independent Normals, so one step size suits every region.
#   b) It puts a tighter prior on x, which removes the neck from the distribution.
#   c) It has fewer free variables, since x is no longer one of them.
#   d) Deterministic variables are sampled with a smaller step size.
why_the_rewrite_works = None  # a letter, in quotes
