import pandas as pd
import pymc as pm


def mean_model(data: pd.DataFrame) -> pm.Model:
    """The stub keeps this signature and docstring, and drops the body."""
    with pm.Model() as model:
        mu = pm.Normal("mu", 0, 20)
        sigma = pm.HalfNormal("sigma", 3)
        pm.Normal("y", mu, sigma, observed=data["y"])
    return model
