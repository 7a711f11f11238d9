"""The real libraries work when confined, and what they compile stays with one child."""

MODEL = """
import pymc as pm
with pm.Model() as model:
    pm.Normal("y", pm.Normal("mean"), 1, observed=[1.0, 2.0, 3.0])
"""
NUTPIE = """
import nutpie
fit = nutpie.sample(nutpie.compile_pymc_model(model), seed=1, chains=2, progress_bar=False)
result = float(fit.posterior["mean"].mean())
"""
PYMC = """
fit = pm.sample(500, tune=200, chains=1, cores=1, random_seed=1, model=model, nuts_sampler="pymc")
result = float(fit.posterior["mean"].mean())
"""
PLOT = """
import os, matplotlib.pyplot as plt
plt.title("Survival")
plt.savefig("plot.png")
result = os.path.getsize("plot.png")
"""
CACHED = """
from pytensor.link.numba.cache import NUMBA_CACHE_PATH
result = len(list(NUMBA_CACHE_PATH.rglob("*")))
"""
SHARED_MEMORY = "result = [line for line in open('/proc/self/maps') if line.split()[1] == 'rw-s']"


def test_sampling_and_plotting_work_and_leave_nothing_behind(launch, run):
    launcher = launch(confined=True, handler="pymc_handler")
    child = launcher.spawn()
    assert run(child, SHARED_MEMORY) == []
    run(child, MODEL)
    for sampler in (NUTPIE, PYMC):
        assert 1.3 < run(child, sampler) < 1.7  # the posterior is Normal(1.5, 0.5)
    assert run(child, PLOT) > 0
    assert run(child, CACHED) > 0
    assert run(launcher.spawn(), CACHED) == 0
