import numpy as np
from scipy.special import expit

from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Conclusion,
    Fit,
    Mistake,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Waic,
    WaicPlot,
)


def without_the_mean(fit):
    return expit(fit.posterior["f"]).mean(("chain", "draw")).to_numpy()


def at_the_mean_length(fit):
    return np.exp(-(np.arange(1, 21) ** 2) / (2 * float(fit.posterior["ell"].mean()) ** 2))


def _peak_in_the_middle(fits):
    use = fits.result("use_by_age")
    return [28 <= 16 + use.argmax() <= 35, use.max() > 0.45, use[0] < 0.3, use[-1] < 0.3]


def _neighbours_pool(fits):
    correlations = fits.result("correlation_by_gap")
    return [correlations[0] > 0.95, correlations[19] < 0.3]


def _order_helps(fits):
    gap, error = fits.gap("independent_model", "gp_model")
    return [gap > 2 * error, fits.penalty("gp_model") < fits.penalty("independent_model") / 2]


rubric = Rubric(
    data="bangladesh",
    models=[
        Model("gp_model", ["a_bar", "f", "eta", "ell"]),
        Model("independent_model", ["a_bar", "f", "sigma_age"]),
    ],
    checks=[
        SameModel("gp_model", points=3.5),
        SameModel("independent_model"),
        Quantity("gp_model", "eta", ("median",), points=0.5),
        Quantity("gp_model", "ell", ("median",), points=0.5),
        Waic("gp_model", within=5, points=0.5),
        Waic("independent_model", within=5, points=0.5),
        Analysis(
            "use_by_age",
            [Fit("gp_model")],
            hint="Work out the whole linear model for each age, in each draw.",
            mistakes=(Mistake(without_the_mean, "f is centred on 0. Add a_bar to get the log-odds."),),
        ),
        Analysis(
            "correlation_by_gap",
            [Fit("gp_model")],
            hint="Only ell is left once eta^2 is divided out, and the jitter is on the diagonal alone.",
            mistakes=(
                Mistake(
                    at_the_mean_length,
                    "You put the mean of ell into the kernel. Work out the correlation in each draw first.",
                ),
            ),
        ),
        Conclusion(
            "peak_of_use",
            "How does use change with age?",
            [
                "It rises all the way, and is highest among the oldest women.",
                "It falls all the way, and is highest among the youngest women.",
                "It stays level, apart from noise in the ages with few women.",
                "It rises to a peak at around 30, and then falls.",
            ],
            why="About half of the women of around 30 use contraception, against a quarter or fewer at "
            "either end. A straight line in age would miss this, and the process finds it unprompted.",
            evidence=_peak_in_the_middle,
            points=0.5,
        ),
        Conclusion(
            "who_pools",
            "In gp_model, which women's answers do most to inform f at the age of 25?",
            [
                "Those of that age and the ages around it, and hardly those who are twenty years older.",
                "Those of that age, and then those of all other ages equally.",
                "Those of that age alone, since f has an element for each age.",
                "Those of the ages with the most women, however far from 25 they are.",
            ],
            why="The kernel's correlation is nearly 1 for ages a year apart, and small at twenty years. "
            "Equal pooling with all other ages is what independent_model does.",
            evidence=_neighbours_pool,
            points=0.5,
        ),
        Conclusion(
            "order_predicts",
            "How does WAIC compare the two models?",
            [
                "It prefers independent_model, which has one parameter fewer.",
                "It prefers independent_model, which follows the data more closely.",
                "It prefers gp_model, which has far fewer effective parameters.",
                "It prefers gp_model, which has far more effective parameters.",
            ],
            why="Both have 34 intercepts, but the process ties each to its neighbours. It gets the shape of "
            "the curve for less than half of the penalty, and so is expected to predict better.",
            evidence=_order_helps,
            points=0.5,
        ),
    ],
    hints=[
        "Turn age into positions from 0 to 33 first. The process has 34 points, and not one for each woman.",
        "pm.gp.cov.ExpQuad is this kernel without its amplitude, and pm.gp.Latent's prior takes a `jitter`.",
        "By hand, build K from the matrix of differences between ages. Its Cholesky factor times 34 standard "
        "Normals is f.",
    ],
    plots=(
        AnalysisPlot(
            "use_by_age", "Use of contraception by age", "Age in years", "Probability of use", first=16
        ),
        AnalysisPlot(
            "correlation_by_gap", "How far pooling reaches", "Gap between ages, in years", "Correlation"
        ),
        WaicPlot(["gp_model", "independent_model"]),
    ),
)
