"""Reduces draws of a tape's inputs to a fit."""

import numpy as np

from grader.model.function import Function
from grader.model.tape import Tape
from grader.sampling.fits import PROBABILITIES, FitSummary, Posterior, Statistic, WaicEstimate
from grader.sampling.jobs import Rows, SamplingJob
from grader.sampling.waic import Chunk, Pointwise, combine

KEPT_DRAWS = 240
_MAX_KEPT_NUMBERS = 15_000
_MAX_ROWS_KEPT = 100
_MAX_WAIC_DRAWS = 16_000
_CHUNK = 100


def summarise(job: SamplingJob, inputs: np.ndarray, divergences: int, exact: bool = False) -> FitSummary:
    """`inputs` is chains by draws by inputs. If `exact`, they are even quantiles and have no error."""
    flat = inputs.reshape(-1, inputs.shape[-1])
    kept = min(KEPT_DRAWS, len(flat), max(100, _MAX_KEPT_NUMBERS // flat.shape[1]))
    thinned = ((np.arange(kept) + 0.5) * len(flat) / kept).astype(int)
    parameters = {}
    for name, steps in job.parameters.items():
        draws = Function(job.tape, steps)(flat).reshape(*inputs.shape[:2], -1)
        parameters[name] = _posterior(draws, thinned, job.graded.get(name, []), exact)
    fit = FitSummary(parameters=parameters, draws=len(flat), divergences=divergences)
    for unit, rows in job.rows.items():
        fit.waic[unit] = _waic(job.tape, rows, flat[:: -(-len(flat) // _MAX_WAIC_DRAWS)])
        if unit == "row" and (rows.starts.size <= _MAX_ROWS_KEPT or "log_likelihood" in rows.wanted):
            terms = Function(job.tape, rows.steps)(flat[thinned[::2]])
            fit.log_likelihood = _compact(np.add.reduceat(terms, rows.starts, axis=1) + rows.constants)
    return fit


def _waic(tape: Tape, rows: Rows, draws: np.ndarray) -> WaicEstimate:
    """In chunks of draws, whose spread also gives the Monte Carlo error. Equal rows are done once."""
    steps, starts, places = rows.steps, rows.starts, np.arange(rows.starts.size)
    if steps.size == starts.size:
        steps, places = np.unique(steps, return_inverse=True)
    function, chunks = Function(tape, steps), []
    for part in np.array_split(draws, max(8, len(draws) // _CHUNK)):
        terms = function(part)
        chunks.append(
            Chunk.of(terms if rows.steps.size == starts.size else np.add.reduceat(terms, starts, axis=1))
        )
    whole, apart = combine(chunks), [combine([chunk]).deviance[places].sum() for chunk in chunks]
    lppd, penalty = whole.lppd[places] + rows.constants, whole.penalty[places]
    pointwise = Pointwise(lppd=lppd.astype(np.float32), penalty=penalty.astype(np.float32))
    return WaicEstimate(pointwise=pointwise, error=np.std(apart, ddof=1) / np.sqrt(len(apart)))


def _compact(values: np.ndarray) -> np.ndarray:
    """Three digits are plenty for plots and for exercises, and keep the key small."""
    return values.clip(-6e4, 6e4).astype(np.float16)


def _posterior(draws: np.ndarray, thinned: np.ndarray, graded: list[Statistic], exact: bool) -> Posterior:
    flat = draws.reshape(-1, draws.shape[-1])
    statistics: dict[Statistic, np.ndarray] = {"mean": flat.mean(axis=0), "sd": flat.std(axis=0, ddof=1)}
    statistics.update(
        zip(PROBABILITIES, np.quantile(flat, list(PROBABILITIES.values()), axis=0), strict=True)
    )
    errors = {statistic: np.zeros(flat.shape[1]) for statistic in graded}
    ess, r_hat = float(len(flat)), 1.0
    if graded and not exact:
        ess, r_hat, errors = _diagnostics(draws, graded)
    return Posterior(
        draws=_compact(flat[thinned]),
        statistics={name: values.astype(np.float32) for name, values in statistics.items()},
        errors={name: values.astype(np.float32) for name, values in errors.items()},
        ess=ess,
        r_hat=r_hat,
    )


def _diagnostics(
    draws: np.ndarray, graded: list[Statistic]
) -> tuple[float, float, dict[Statistic, np.ndarray]]:
    import arviz as az
    import xarray as xr

    data = xr.Dataset({"x": (("chain", "draw", "element"), draws)})
    errors = {}
    for statistic in graded:
        by = (
            {"method": "quantile", "prob": PROBABILITIES[statistic]}
            if statistic in PROBABILITIES
            else {"method": statistic}
        )
        errors[statistic] = az.mcse(data, **by)["x"].to_numpy()
    return float(az.ess(data)["x"].to_numpy().min()), float(az.rhat(data)["x"].to_numpy().max()), errors
