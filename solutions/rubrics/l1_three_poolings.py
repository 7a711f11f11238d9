from grader.rubric import (
    Analysis,
    Conclusion,
    Data,
    Fit,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    ShrinkagePlot,
    Waic,
    WaicOrder,
    WaicPlot,
)

MODELS = ["complete_model", "no_pooling_model", "partial_model"]


def _why_two_waics(fits):
    """The question's two figures are right to a tenth."""
    return [
        abs(fits.result("waic_both_ways", unit) / stated - 1) < 0.1
        for unit, stated in [("tank", 200), ("tadpole", 1000)]
    ]


rubric = Rubric(
    data="reedfrogs",
    models=[
        Model("complete_model", ["a"]),
        Model("no_pooling_model", ["a"], sampler=Sampler(target_accept=0.99)),
        Model("partial_model", ["a", "a_bar", "sigma_tank"]),
    ],
    checks=[
        SameModel("complete_model"),
        SameModel("no_pooling_model"),
        SameModel("partial_model", points=1.5),
        Quantity("complete_model", "a", points=0.5),
        Waic("no_pooling_model", within=5, unit="trial", points=0.5),
        Quantity("partial_model", "sigma_tank", points=0.5),
        Waic("partial_model", within=4, points=0.5),
        Waic("partial_model", within=4, unit="trial", points=0.5),
        WaicOrder(MODELS, unit="trial", points=0.5),
        Analysis(
            "waic_both_ways",
            [Fit("partial_model"), Data()],
            within=1e-5,
            points=2,
            hint="A survivor's log likelihood is log(p) and a dead tadpole's is log(1 - p). A tank's "
            "includes the binomial coefficient.",
        ),
        Conclusion(
            "why_two_waics",
            "The same model has a WAIC near 200 per tank and near 1000 per tadpole. What follows?",
            [
                "The Binomial form predicts about five times as well, and should be preferred.",
                "The two forms have different posteriors, since one has many more observations.",
                "They score different predictions, so compare models within one unit only.",
                "One of them is miscalculated, since WAIC depends on the model alone.",
            ],
            why="The posterior is the same. Per tank, WAIC scores the count of survivors, whichever "
            "tadpoles they were. Per tadpole, it scores each fate, which is far harder to get right, "
            "and asks about leaving out one tadpole instead of a whole tank. The two numbers are not on "
            "one scale.",
            points=1.5,
            evidence=_why_two_waics,
        ),
    ],
    hints=[
        "The three models share a likelihood, and differ only in the shape and the prior of `a`.",
        "For the tanks, scipy.stats.binom.logpmf gives the whole matrix of log likelihoods at once.",
        "For the tadpoles, np.repeat can give each survivor of a tank a column of log(p), and each of its "
        "dead a column of log(1 - p).",
    ],
    plots=(WaicPlot(MODELS, unit="trial"), WaicPlot(MODELS), ShrinkagePlot("partial_model", "a", "tank")),
)
