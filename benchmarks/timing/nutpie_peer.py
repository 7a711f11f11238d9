"""Samples an answer as a student would. A first model is compiled on import, so no timing pays for that."""

import logging
import runpy
import warnings
from pathlib import Path

import nutpie
import pymc as pm

from grader.effort import workers
from grader.toolkit import load

warnings.simplefilter("ignore")
logging.getLogger("pymc").setLevel(logging.ERROR)
with pm.Model() as _first:
    pm.Normal("y", pm.Normal("mu"), pm.Exponential("sigma", 1), observed=[0.0, 1.0])
nutpie.compile_pymc_model(_first)


def sample_answer(path: Path, builder: str, data: str) -> str:
    """Gives a remark if nutpie did not sample the model."""
    model = runpy.run_path(str(path))[builder](load(data))
    discrete = bool(model.discrete_value_vars)
    try:
        pm.sample(
            1000, tune=1000, chains=4, cores=workers(None), nuts_sampler="pymc" if discrete else "nutpie",
            model=model, random_seed=1, progressbar=False, compute_convergence_checks=False,
        )  # fmt: skip
    except Exception as error:
        return f"failed with {type(error).__name__}"
    return "PyMC's own samplers, as it is discrete" * discrete
