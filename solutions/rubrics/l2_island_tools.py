import numpy as np
import pandas as pd
import pymc as pm

from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Conclusion,
    Data,
    Fit,
    IntervalPlot,
    Mistake,
    Model,
    Quantity,
    Rng,
    Rubric,
    SameModel,
    Sampler,
    WaicPlot,
)

MODELS = ["poisson_model", "gamma_poisson_model", "mixed_model"]


def standardised_population(data: pd.DataFrame) -> pm.Model:
    x = np.log(data["population"])
    with pm.Model() as model:
        log_rate = pm.Normal("a", 0, 10) + pm.Normal("b", 0, 1) * ((x - x.mean()) / x.std()).to_numpy()
        pm.Poisson("total_tools", pm.math.exp(log_rate), observed=data["total_tools"])
    return model


def inverted_scale(data: pd.DataFrame) -> pm.Model:
    with pm.Model() as model:
        rate = pm.math.exp(
            pm.Normal("a", 0, 10) + pm.Normal("b", 0, 1) * np.log(data["population"].to_numpy())
        )
        alpha = 1 / pm.Exponential("scale", 2)
        pm.NegativeBinomial("total_tools", mu=rate, alpha=alpha, observed=data["total_tools"])
    return model


def counts_from_the_mean_rate(fit, data, rng):
    a, b = (fit.posterior[name].to_numpy().reshape(-1, 1) for name in ["a", "b"])
    return rng.poisson(
        np.exp(a.mean() + b.mean() * np.log(data["population"].to_numpy())), (len(a), len(data))
    )


def _what_coverage_shows(fits):
    """The Poisson's intervals miss several societies, and the gamma-Poisson's miss none."""
    poisson, gamma = (
        abs(fits.result("predictive_ranks", name) - 0.5) > 0.445 for name in ["poisson", "gamma_poisson"]
    )
    return poisson.sum() >= 3 and not gamma.any()


rubric = Rubric(
    data="kline",
    models=[
        Model(
            "poisson_model",
            ["a", "b"],
            mistakes=(
                Mistake(
                    standardised_population,
                    "You standardised log population, which changes what the priors of a and b mean. Use it "
                    "as it is.",
                ),
            ),
        ),
        Model(
            "gamma_poisson_model",
            ["a", "b", "scale"],
            sampler=Sampler(target_accept=0.99),
            mistakes=(Mistake(inverted_scale, "Your alpha is 1 / scale. Here scale is alpha itself."),),
        ),
        Model("mixed_model", ["a", "a_bar", "sigma_society", "b"], sampler=Sampler(target_accept=0.995)),
    ],
    checks=[
        SameModel("poisson_model"),
        SameModel("gamma_poisson_model", points=1.5),
        SameModel("mixed_model", points=1.5),
        Quantity("poisson_model", "b", points=0.5),
        Quantity("gamma_poisson_model", "scale", points=0.5),
        Quantity("mixed_model", "b", points=0.5),
        Quantity("mixed_model", "sigma_society", statistics=("median",), points=0.5),
        Analysis(
            "predictive_ranks",
            [Fit("poisson_model"), Fit("gamma_poisson_model"), Data()],
            points=2,
            hint="A rank includes the observed count itself. SciPy's negative binomial takes n = scale and "
            "p = scale / (scale + rate).",
        ),
        Analysis(
            "simulate_tools",
            [Fit("poisson_model"), Data(), Rng()],
            hint="Return simulated counts rather than rates, each row from its own draw of a and b.",
            mistakes=(
                Mistake(
                    counts_from_the_mean_rate,
                    "You use the means of a and b in every row, which leaves out the uncertainty about them.",
                ),
            ),
        ),
        Conclusion(
            "what_coverage_shows",
            "What do the two models' predictive intervals show?",
            [
                "The Poisson model is the better one, because its intervals are narrower.",
                "Societies vary more than the Poisson allows, so it is overconfident.",
                "Both cover about 89% of the societies, as any model that has been fitted to them must.",
                "Population has nothing to do with tools once the extra variation is allowed for.",
            ],
            why="A Poisson's variance equals its mean, and these societies stray further than that: its 89% "
            "intervals miss several of the ten. The gamma-Poisson covers them all, if anything too "
            "generously. Allowing for the extra variation also makes b less certain, though it stays "
            "near the same value.",
            evidence=_what_coverage_shows,
        ),
    ],
    hints=[
        "The link is a logarithm, so the rate is the exponential of the linear model.",
        "pm.NegativeBinomial takes `mu` and `alpha`. In mixed_model there is one society per row, so `a` "
        "needs no index.",
        "Reshape the draws of a and b into columns. With the ten log populations they broadcast to a matrix "
        "of rates, which scipy.stats.poisson.cdf and nbinom.cdf accept.",
    ],
    plots=(
        AnalysisPlot("predictive_ranks", "Where each society falls among its predictions", "Society", "Rank"),
        IntervalPlot(MODELS, ["b"]),
        WaicPlot(MODELS),
    ),
)
