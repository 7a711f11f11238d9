import arviz as az
import numpy as np
import pytest
import xarray as xr

from grader.sampling.diagnostics import bulk_ess_and_r_hat, monte_carlo_error
from grader.sampling.fits import PROBABILITIES


def chains_of_every_kind(count, length):
    """Its elements are antithetic, independent, sticky, heavy-tailed, apart between chains, and repeated."""
    random = np.random.default_rng(length)
    memory = np.array([-0.6, 0, 0.5, 0.95, 0.999, 0.3, 0.3, 0.3])
    draws = random.normal(size=(count, length, memory.size))
    for at in range(1, length):
        draws[:, at] += memory * draws[:, at - 1]
    draws[..., 5] = np.exp(2 * draws[..., 5])
    draws[0, :, 6] += 2
    draws[:, 1::2, 7] = draws[:, :-1:2, 7]
    return draws


@pytest.mark.parametrize(("count", "length"), [(2, 400), (4, 1000), (2, 100)])
def test_the_figures_are_arviz_s(count, length, monkeypatch):
    if az.__version__.startswith("0."):  # its Numba code for the error of an sd fails on NumPy 2.4
        monkeypatch.setattr(az.Numba, "numba_flag", False)
    draws = chains_of_every_kind(count, length)
    data = xr.Dataset({"x": (("chain", "draw", "element"), draws)})
    ess, r_hat = bulk_ess_and_r_hat(draws)
    np.testing.assert_allclose(ess, az.ess(data)["x"], rtol=1e-6)
    np.testing.assert_allclose(r_hat, az.rhat(data)["x"], rtol=1e-6)
    for statistic in ("mean", "sd"):
        expected = az.mcse(data, method=statistic)["x"]
        np.testing.assert_allclose(monte_carlo_error(draws, statistic), expected, rtol=1e-6)
    for statistic, share in PROBABILITIES.items():
        expected = az.mcse(data, method="quantile", prob=share)["x"]
        np.testing.assert_allclose(monte_carlo_error(draws, statistic), expected, rtol=1e-6)


def test_draws_that_are_not_numbers_have_no_diagnostics():
    draws = chains_of_every_kind(2, 100)
    draws[0, 5, 0] = np.nan
    with np.errstate(invalid="ignore"):
        ess, r_hat = bulk_ess_and_r_hat(draws)
    assert np.isnan([ess[0], r_hat[0]]).all() and np.isfinite([ess[1:], r_hat[1:]]).all()
