"""What a student needs to work on an exercise: data, a fit, a summary and WAIC.

data = load("reedfrogs")
result = fit(multilevel_model(data))
precis(result, ["a_bar", "sigma_tank"])
compare({"single": fit(single_model(data)), "multilevel": result})
"""

import io
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grader.course.course import Course
from grader.errors import UserError
from grader.sampling.waic import Pointwise, difference, pointwise

__all__ = ["compare", "fit", "load", "precis", "waic"]


def load(name: str) -> pd.DataFrame:
    """Returns one of the course's data sets, just as the grader gives it to your functions."""
    dataset = Course.find(None).dataset(name)
    if dataset.stand_in:
        print(f"{name} is a simulated stand-in. `grade data fetch` gets the real data.", file=sys.stderr)
    return pd.read_csv(io.StringIO(dataset.csv))


def fit(
    model: Any,
    *,
    draws: int = 1000,
    tune: int = 1000,
    chains: int = 4,
    target_accept: float = 0.8,
    seed: int | None = None,
    progress: bool = True,
) -> Any:
    """Samples a PyMC model. The result has `.posterior`, `.sample_stats` and `.log_likelihood`."""
    import nutpie
    import pymc as pm

    if not isinstance(model, pm.Model):
        raise UserError(f"fit needs a PyMC model, as in fit(my_model(data)), not a {type(model).__name__}.")
    result = nutpie.sample(
        nutpie.compile_pymc_model(model),
        draws=draws,
        tune=tune,
        chains=chains,
        target_accept=target_accept,
        seed=seed,
        progress_bar=progress,
        save_warmup=False,
    )
    if divergences := int(result.sample_stats["diverging"].sum()):
        print(f"{divergences} of {draws * chains} transitions diverged.", file=sys.stderr)
    if model.observed_RVs:
        _add_log_likelihood(result, model)
    return result


def _add_log_likelihood(result: Any, model: Any) -> None:
    import pymc as pm

    # PyMC refuses a model with an initval, which ordered cutpoints need, though it plays no part here.
    initial_values = dict(model.rvs_to_initial_values)
    model.rvs_to_initial_values.update(dict.fromkeys(initial_values))
    try:
        pm.compute_log_likelihood(result, model=model, progressbar=False)
    finally:
        model.rvs_to_initial_values.update(initial_values)


def precis(fit: Any, names: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Returns each parameter's mean, sd, 89% interval, bulk effective sample size and R-hat."""
    import arviz as az

    known = [name for name in fit.posterior.data_vars if not name.endswith("__")]
    wanted = [names] if isinstance(names, str) else list(names or known)
    if unknown := [name for name in wanted if name not in known]:
        raise UserError(f"The fit has no parameter {unknown[0]!r}. It has: {', '.join(known)}.")
    table = az.summary(fit, var_names=wanted, round_to="none").rename(columns={"ess_bulk": "ess"})
    # The two generations of ArviZ give different kinds of interval, so the quantiles are taken here.
    bounds = (fit.posterior[name].quantile([0.055, 0.945], ("chain", "draw")) for name in wanted)
    table[["5.5%", "94.5%"]] = np.hstack([each.to_numpy().reshape(2, -1) for each in bounds]).T
    return pd.DataFrame(table[["mean", "sd", "5.5%", "94.5%", "ess", "r_hat"]])


def waic(fit: Any) -> pd.Series:
    """Returns WAIC on the deviance scale, its standard error, and its penalty.

    `fit` may also be a matrix of log likelihoods, with a row per draw and a column per observation.
    """
    return _scores(_pointwise(fit))


def compare(fits: Mapping[str, Any]) -> pd.DataFrame:
    """Lists the fits from the lowest WAIC up, with each one's gap to the best and its standard error."""
    if not isinstance(fits, Mapping) or not fits:
        raise UserError('compare needs a dict of fits by name, such as {"first": fit_1, "second": fit_2}.')
    scores = {name: _pointwise(fit) for name, fit in fits.items()}
    if len({score.lppd.size for score in scores.values()}) > 1:
        sizes = ", ".join(f"{name} has {score.lppd.size}" for name, score in scores.items())
        raise UserError(f"WAIC compares models of the same observations, but {sizes}.")
    best = min(scores.values(), key=lambda score: score.waic)
    table = pd.DataFrame({name: _scores(score) for name, score in scores.items()}).T
    table[["d_waic", "d_se"]] = [difference(score, best) for score in scores.values()]
    return table.sort_values("waic")


def _scores(score: Pointwise) -> pd.Series:
    return pd.Series({"waic": score.waic, "se": score.standard_error, "penalty": score.parameters})


def _pointwise(fit: Any) -> Pointwise:
    if isinstance(fit, np.ndarray):
        matrix = fit
    elif hasattr(fit, "log_likelihood"):
        outcomes = (part.transpose("chain", "draw", ...) for part in fit.log_likelihood.data_vars.values())
        matrix = np.hstack([part.to_numpy().reshape(part.shape[0] * part.shape[1], -1) for part in outcomes])
    else:
        raise UserError("WAIC needs a log likelihood. Use grader.toolkit.fit, on a model with observed data.")
    if matrix.ndim != 2 or len(matrix) < 2:
        raise UserError(
            f"WAIC needs a matrix of two or more draws by observations, not shape {matrix.shape}."
        )
    return pointwise(matrix)
