"""W6: Predictions for whom?

A multilevel model makes different predictions for a chimpanzee that it has seen, for an average one, and
for one that it has yet to meet. Compute each from the posterior of W3's block model.

## The fit

There is no model to write. Each function is given a `fit` of this one:

```model
pulled_left[i] ~ Bernoulli(p[i])
logit(p[i]) = a[actor[i]] + g[block[i]] + b[treatment[i]]
a[j] ~ Normal(a_bar, sigma_actor)
g[k] ~ Normal(0, sigma_block)
```

`fit.posterior["a"]` is an xarray array, and so are the others. Use all draws, and do not round. After
`chain` and `draw`:

- `a` has the dimension `actor`, labelled 1 to 7, and includes its mean
- `g` has `block`, labelled 1 to 6
- `b` has `treatment`, labelled 0 to 3
- `a_bar`, `sigma_actor` and `sigma_block` have no more

To try your functions, give your own `block_model` from W3 those dimensions and labels, and fit it:

    from grader.toolkit import fit, load
    block_fit = fit(block_model(load("chimpanzees")))

## Analyses

Write the five functions, as their docstrings say. All are about p, the probability of pulling the left lever,
with the treatments in order. Turn each draw into a probability before you average. Only `known_actor` has a
block effect: set `g` to 0 in the others.

## Marks

Analyses 8.5, and the question at the end 1.5.
"""

import numpy as np
from scipy.special import expit


def _draws(fit, name: str) -> np.ndarray:
    """One row for each draw, and one column for each element."""
    values = fit.posterior[name].to_numpy()
    return values.reshape(values.shape[0] * values.shape[1], -1)


def known_actor(fit, actor: int, block: int) -> np.ndarray:
    """Four posterior means of p, one per treatment, for the actor and the block with these labels."""
    posterior = fit.posterior
    log_odds = posterior["a"].sel(actor=actor) + posterior["g"].sel(block=block) + posterior["b"]
    return expit(log_odds).mean(("chain", "draw")).to_numpy()


def average_actor(fit) -> np.ndarray:
    """Four posterior means of p, for an actor whose intercept is exactly a_bar."""
    return expit(_draws(fit, "a_bar") + _draws(fit, "b")).mean(axis=0)


def marginal_over_actors(fit) -> np.ndarray:
    """Four means of p, over the posterior and over the whole population of actors.

    Be accurate to 0.003: use quadrature, or simulate 1000 actors for each draw.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    a = _draws(fit, "a_bar") + _draws(fit, "sigma_actor") * nodes
    p = expit(a[:, :, None] + _draws(fit, "b")[:, None, :])
    return np.average(p.mean(axis=0), axis=0, weights=weights)


def new_actors(fit, rng: np.random.Generator) -> np.ndarray:
    """A row for each posterior draw, with p in the four treatments for one new actor simulated with `rng`."""
    a = rng.normal(_draws(fit, "a_bar"), _draws(fit, "sigma_actor"))
    return expit(a + _draws(fit, "b"))


def new_actor_change(fit, rng: np.random.Generator) -> np.ndarray:
    """A flat array: for each draw, one new actor's p in treatment 1 minus its p in treatment 0."""
    p = new_actors(fit, rng)
    return p[:, 1] - p[:, 0]


predicting_a_stranger = "d"
