from grader.rubric import (
    Analysis,
    Conclusion,
    Fit,
    IntervalPlot,
    Mistake,
    Model,
    Quantity,
    Rubric,
    SameModel,
    ShrinkagePlot,
    Value,
)

TRUTH = {"a_bar": 4, "sigma_group": 1.5, "b": 0.8, "sigma": 2}


def truth_minus_mean(fit, truth):
    draws = fit.posterior
    return {name: float((value - draws[name].mean()) / draws[name].std()) for name, value in truth.items()}


rubric = Rubric(
    data="normal_groups",
    models=[Model("multilevel_model", ["a", *TRUTH])],
    checks=[
        SameModel("multilevel_model", points=4),
        *(Quantity("multilevel_model", name, points=0.75) for name in TRUTH),
        # Loose enough for either convention for the standard deviation.
        Analysis(
            "truth_gaps",
            [Fit("multilevel_model"), Value(TRUTH)],
            within=0.01,
            points=2,
            hint="Keep the sign: a gap is positive when the posterior mean is above the truth.",
            mistakes=(
                Mistake(
                    truth_minus_mean, "Your signs are reversed. Subtract the truth from the posterior mean."
                ),
            ),
        ),
        Conclusion(
            "two_sigmas",
            "With everything else fixed, when is a group's intercept pulled hardest towards a_bar?",
            [
                "When sigma is large and sigma_group is small.",
                "When sigma is small and sigma_group is large.",
                "When both are large, so that everything is as uncertain as it can be.",
                "When both are small, so that everything is measured precisely.",
            ],
            why="A large sigma makes a group's own rows noisy, and a small sigma_group says that groups are "
            "alike. Both favour the population over the group. It is their ratio that counts, with the "
            "group's size.",
        ),
    ],
    hints=[
        "There is no link function here: the linear model is the mean itself.",
        "`sigma` belongs in the likelihood, and `sigma_group` in the prior of `a`. Each has its own "
        "Exponential prior.",
    ],
    plots=(
        IntervalPlot(["multilevel_model"], list(TRUTH)),
        ShrinkagePlot("multilevel_model", "a", "group", link="identity"),
    ),
)
