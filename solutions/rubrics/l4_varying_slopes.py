import numpy as np
import pandas as pd
from scipy.special import expit

from grader.rubric import (
    Analysis,
    Conclusion,
    Fit,
    IntervalPlot,
    Mistake,
    Model,
    PosteriorPlot,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    SlopeShrinkagePlot,
    Waic,
)


def slope_alone(slopes_fit, intercepts_fit):
    a, b, overall = slopes_fit.posterior["a"], slopes_fit.posterior["b"], intercepts_fit.posterior["a"]
    log_odds = {"rural": a, "urban": b, "overall": overall}
    return pd.DataFrame({name: expit(draws).mean(("chain", "draw")) for name, draws in log_odds.items()})


def mean_log_odds(slopes_fit, intercepts_fit):
    a, b, overall = slopes_fit.posterior["a"], slopes_fit.posterior["b"], intercepts_fit.posterior["a"]
    log_odds = {"rural": a, "urban": a + b, "overall": overall}
    return pd.DataFrame({name: expit(draws.mean(("chain", "draw"))) for name, draws in log_odds.items()})


def _slopes_follow_intercepts(fits):
    """These are the places in `a` of the districts where no woman from a town was asked."""
    rural_only = [1, 6, 9, 10, 16, 19, 21, 22, 23, 25, 31, 36, 43, 48, 57]
    a, b = (fits.statistic("slopes_model", name)[rural_only] for name in "ab")
    return np.corrcoef(a, b)[0, 1] < -0.9


def _slopes_predict_better(fits):
    gap, error = fits.gap("H1.multilevel_model", "slopes_model")
    return [35 < gap < 55, gap > 2.5 * error]


rubric = Rubric(
    data="bangladesh",
    models=[
        Model(
            "slopes_model",
            ["a", "b", "a_bar", "b_bar", "sigma_a", "sigma_b", "rho"],
            sampler=Sampler(target_accept=0.95),
        )
    ],
    checks=[
        SameModel("slopes_model", points=4),
        Quantity("slopes_model", "b_bar", points=0.5),
        Quantity("slopes_model", "sigma_b", points=0.5),
        Quantity("slopes_model", "rho", points=0.5),
        Waic("slopes_model", within=5, points=0.5),
        Analysis(
            "district_rates",
            [Fit("slopes_model"), Fit("H1.multilevel_model")],
            points=2,
            hint="Set urban to 0 and then to 1 in the linear model.",
            mistakes=(
                Mistake(slope_alone, "b is a difference in log-odds. A town's log-odds are a + b."),
                Mistake(
                    mean_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        Conclusion(
            "negative_correlation",
            "What does the posterior of rho say about the districts?",
            [
                "Where use is common in the country, towns are even further ahead of it.",
                "Women in towns are less likely to use contraception than women in the country.",
                "Where use is common in the country, towns are less far ahead of it.",
                "Districts with more women in towns have lower rates of use.",
            ],
            why="rho is clearly negative. `a` is a district's rural log-odds and `b` is its towns' lead, so "
            "a high rural rate goes with a small lead. On average towns still lead, as b_bar is above 0.",
            evidence=lambda fits: [
                fits.statistic("slopes_model", "rho", "q94.5") < 0,
                fits.statistic("slopes_model", "b_bar", "q5.5") > 0,
            ],
        ),
        Conclusion(
            "district_with_no_town",
            "In some districts no woman from a town was asked. What is the estimate of `b` there?",
            [
                "It is below b_bar if the district's rural rate is high, and above it if that is low.",
                "It is b_bar in all of them, since they have no data on their own slopes.",
                "It is 0 in all of them, since `urban` is 0 in every one of their rows.",
                "It is above b_bar if the district's rural rate is high, and below it if the rate is low.",
            ],
            why="Pooling works in two dimensions. The district's data inform its intercept, and the "
            "correlation that was learned from the other districts carries that over to its slope.",
            evidence=_slopes_follow_intercepts,
            points=0.5,
        ),
        Conclusion(
            "slopes_predict",
            "How does WAIC compare this model with H1's multilevel model?",
            [
                "It prefers H1's, because 60 more parameters cost more than they gain.",
                "It prefers this one, by about three standard errors.",
                "It cannot separate them: the gap is within one standard error.",
                "It cannot compare them, because they have different parameters.",
            ],
            why="Both models predict the same women, so their WAICs can be compared, and this one's is lower "
            "by over 40. The gap holds both the average lead of towns and its variation by district.",
            evidence=_slopes_predict_better,
            points=0.5,
        ),
    ],
    hints=[
        "Start from H1's multilevel model. Each district now draws a pair of numbers in place of one.",
        "pm.LKJCholeskyCov gives a Cholesky factor, the correlation matrix and the standard deviations. Name "
        "their elements with pm.Deterministic.",
        "The factor times a 2 by 60 matrix of standard Normals has the covariance S. Add a_bar to its first "
        "row and b_bar to its second.",
    ],
    plots=(
        SlopeShrinkagePlot("slopes_model", "a", "b", "district", "urban"),
        PosteriorPlot("slopes_model", "rho"),
        IntervalPlot(["slopes_model"], ["a_bar", "b_bar", "sigma_a", "sigma_b"]),
    ),
)
