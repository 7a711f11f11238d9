import pandas as pd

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
    Waic,
)
from rubrics.w3_chimpanzees import BLOCK, SAMPLER


def rank_correlation(fit):
    a_bar, g_bar = (fit.posterior[name].to_numpy().ravel() for name in ["a_bar", "g_bar"])
    correlation = pd.Series(a_bar).rank().corr(pd.Series(g_bar).rank())
    return {
        "a_bar": a_bar.std(),
        "g_bar": g_bar.std(),
        "sum": (a_bar + g_bar).std(),
        "correlation": correlation,
    }


def _what_the_second_mean_does(fits):
    """The two means are negatively correlated, and their sum is known better than either."""
    a_bar, g_bar, total, correlation = (
        fits.result("spread_of_means", key) for key in ["a_bar", "g_bar", "sum", "correlation"]
    )
    return total < min(a_bar, g_bar) and correlation < -0.5


rubric = Rubric(
    data="chimpanzees",
    models=[Model("grand_mean_model", [*BLOCK, "g_bar"], ordered_levels=("b",), sampler=SAMPLER)],
    checks=[
        SameModel("grand_mean_model", points=3.5),
        Quantity("grand_mean_model", "a_bar", statistics=("mean", "sd"), spreads=0.5),
        Quantity("grand_mean_model", "g_bar", statistics=("mean", "sd"), spreads=0.5),
        Waic("grand_mean_model", within=4),
        # Loose enough for either convention for the standard deviation.
        Analysis(
            "spread_of_means",
            [Fit("grand_mean_model")],
            within=0.01,
            points=2,
            hint="Add the two means draw by draw, and take the standard deviation of that.",
            mistakes=(
                Mistake(
                    rank_correlation,
                    "This is Spearman's correlation, of the ranks. Use Pearson's, of the draws themselves.",
                ),
            ),
        ),
        Conclusion(
            "what_the_second_mean_does",
            "What does adding g_bar do?",
            [
                "It improves the predictions, since the blocks no longer have to average zero.",
                "It tells apart how much of the overall preference is due to actors and how much to blocks.",
                "It leaves both means less certain, since the data tell the model only what their sum is.",
                "It makes the posterior improper, so the model cannot be fitted.",
            ],
            why="Any amount added to the actors and taken from the blocks leaves every prediction as it "
            "was. The two means become negatively correlated, and only their priors keep them finite. "
            "Their sum is known better than either, and WAIC hardly moves.",
            points=1.5,
            evidence=_what_the_second_mean_does,
        ),
    ],
    hints=[
        "Start from W3's block_model. One variable is new, and one prior changes.",
        "If `g` is non-centred, add g_bar inside its Deterministic, and not a second time in the log-odds.",
    ],
    plots=(
        IntervalPlot(["grand_mean_model"], ["a_bar", "g_bar"]),
        PosteriorPlot("grand_mean_model", "g_bar"),
    ),
)
