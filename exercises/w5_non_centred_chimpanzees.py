"""W5: Non-centred chimpanzees

Written just as its maths reads, W3's block model has W4's funnel inside it. Rewrite it, and compare that cure
with the other one, a higher target acceptance.

## Data

    from grader.toolkit import load
    data = load("chimpanzees")

One row for each of 504 trials, in which a chimpanzee pulled one of two levers. Both levers brought it
food, and one, the prosocial lever, also sent food across the table. Until you run `grade data fetch`,
the rows are a simulated stand-in.

- `pulled_left`: 1 if it pulled the left lever, else 0
- `actor`: which chimpanzee, 1 to 7
- `block`: which session, 1 to 6
- `prosoc_left`: 1 if the prosocial lever was the left one, else 0
- `condition`: 1 if a partner sat across the table, else 0

The four treatments are numbered 0 to 3 by `treatment = prosoc_left + 2 * condition`. Keep `b` in that order.

## Model

`non_centred_model` has the parameters `a`, `a_bar`, `sigma_actor`, `g`, `sigma_block` and `b`, and the same
distribution as W3's block model:

```model
pulled_left[i] ~ Bernoulli(p[i])
logit(p[i]) = a[actor[i]] + g[block[i]] + b[treatment[i]]
a[j] ~ Normal(a_bar, sigma_actor)
g[k] ~ Normal(0, sigma_block)
b[t] ~ Normal(0, 0.5)
a_bar ~ Normal(0, 1.5)
sigma_actor, sigma_block ~ Exponential(1)
```

Normal takes a standard deviation and Exponential a rate. Both `a` and `g` must be non-centred: each is a
`pm.Deterministic`, computed from standard Normal variables. `a` includes its mean.

Fit it with `grader.toolkit.fit`. Fit the centred form too, with `target_accept=0.8` and with 0.99. Compare
the divergences and the effective sample size of `sigma_block`.

## Marks

The form is the point here, so the right distribution is not enough. The distribution 2.5, the form 4, the
fit 1, and the two questions at the end 2.5.
"""

import pandas as pd
import pymc as pm


def non_centred_model(data: pd.DataFrame) -> pm.Model:
    """Actors and blocks, both non-centred."""
    raise NotImplementedError


# How do the two cures compare, for sigma_block?
#   a) A higher target acceptance does as well, since smaller steps always sample efficiently.
#   b) Smaller steps are no sure cure, while the rewrite gives far more effective draws.
#   c) The rewrite samples better, at the price of a different posterior.
#   d) Neither helps, since six blocks are too few to sample a sigma from.
which_cure = None  # a letter, in quotes


# Which cluster gains more from being non-centred?
#   a) Actors, because their sigma is the larger.
#   b) Both gain alike, since the non-centred form is always the better one.
#   c) Blocks, because their sigma may be near zero.
#   d) Actors, because only their prior has a mean to take out.
which_cluster_needs_it = None  # a letter, in quotes
