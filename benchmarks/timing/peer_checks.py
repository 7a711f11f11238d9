"""What the peer's tests call: sample a model with nutpie, and compare posterior statistics.

It runs in the peer's environment. It stores only the variables that it needs, and leaves out the
analyses and the conclusions, all of which favours the peer.
"""

import importlib.util
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm
from scipy.special import logsumexp

HERE = Path(__file__).parent
PROBABILITIES = {"q5.5": 0.055, "q25": 0.25, "median": 0.5, "q75": 0.75, "q94.5": 0.945}


def check(exercise_id, model_name):
    plan = json.loads((HERE / "plan.json").read_text())[exercise_id]
    wanted = plan["models"][model_name]
    spec = importlib.util.spec_from_file_location(plan["stem"], f"answers/{plan['stem']}.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    model = getattr(module, model_name)(
        pd.read_csv(HERE / f"{plan['data']}.csv") if plan["data"] else pd.DataFrame()
    )
    names = [rv.name for rv in model.free_RVs] + [
        d.name for d in model.deterministics if d.name in wanted["quantities"]
    ]
    cores = int(os.environ["PEER_CORES"])
    fit = pm.sample(
        1000, tune=1000, chains=4, cores=cores, nuts_sampler="nutpie", model=model, var_names=names,
        random_seed=1, progressbar=False, compute_convergence_checks=False,
    )  # fmt: skip
    print("sampled", exercise_id, model_name, file=(HERE / os.environ["PEER_LOG"]).open("a"), flush=True)
    gaps = []
    if wanted["waic"] and model.observed_RVs:
        model.rvs_to_initial_values.update(dict.fromkeys(model.free_RVs))
        pm.compute_log_likelihood(fit, model=model, progressbar=False)
        matrix = np.hstack(
            [each.to_numpy().reshape(4000, -1) for each in fit.log_likelihood.data_vars.values()]
        )
        waic = -2 * (logsumexp(matrix, axis=0) - np.log(4000) - matrix.var(axis=0, ddof=1)).sum()
        gaps.append(abs(waic - wanted["waic"]) / 20)
    for name, statistics in wanted["quantities"].items():
        draws = fit.posterior[name].to_numpy().reshape(4000, -1)
        for statistic, (target, tolerance) in statistics.items():
            by_name = {"mean": draws.mean(axis=0), "sd": draws.std(axis=0)}
            value = (
                by_name[statistic]
                if statistic in by_name
                else np.quantile(draws, PROBABILITIES[statistic], axis=0)
            )
            gaps.append((np.abs(value - target) / tolerance).max())
    assert max(gaps, default=0) <= 1
