import numpy as np
from scipy.special import expit

from grader.rubric import Analysis, AnalysisPlot, Between, Conclusion, Fit, Mistake, Rng, Rubric

FIT = Fit("W3.block_model")


def mean_of_log_odds(fit):
    return expit((fit.posterior["a_bar"] + fit.posterior["b"]).mean(("chain", "draw"))).to_numpy()


def the_average_actor_again(fit):
    return expit(fit.posterior["a_bar"] + fit.posterior["b"]).mean(("chain", "draw")).to_numpy()


def an_actor_for_each_treatment(fit, rng):
    a_bar, sigma = (fit.posterior[name].to_numpy().reshape(-1, 1) for name in ["a_bar", "sigma_actor"])
    b = fit.posterior["b"].to_numpy().reshape(-1, 4)
    return expit(rng.normal(a_bar, sigma, b.shape) + b)


def _predicting_a_stranger(fits):
    """A new actor's p may lie almost anywhere."""
    low, high = np.quantile(fits.result("new_actors"), [0.055, 0.945])
    return low < 0.2 and high > 0.9


rubric = Rubric(
    data="chimpanzees",
    models=[],
    checks=[
        Analysis(
            "known_actor",
            [FIT, Between(1, 7), Between(1, 6)],
            points=2,
            hint="The arguments are labels, which start at 1. Add `a`, `g` and `b`, but not a_bar, "
            "which `a` already includes.",
        ),
        Analysis(
            "average_actor",
            [FIT],
            points=1.5,
            hint="Use the draws of a_bar, rather than the mean of the seven known actors.",
            mistakes=(
                Mistake(
                    mean_of_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        Analysis(
            "marginal_over_actors",
            [FIT],
            within=0.006,
            points=2,
            hint="Average the probabilities of many actors, which is not the probability of the average "
            "actor.",
            mistakes=(
                Mistake(
                    the_average_actor_again,
                    "This is the average actor again. Actors vary around a_bar by sigma_actor.",
                ),
            ),
        ),
        Analysis(
            "new_actors",
            [FIT, Rng()],
            points=2,
            hint="Each row's actor comes from that draw's own a_bar and sigma_actor.",
            mistakes=(
                Mistake(
                    an_actor_for_each_treatment,
                    "You draw a new intercept for each treatment. One actor meets all four.",
                ),
            ),
        ),
        Analysis(
            "new_actor_change",
            [FIT, Rng()],
            hint="The same actor meets both treatments, so simulate its intercept once.",
        ),
        Conclusion(
            "predicting_a_stranger",
            "An eighth chimpanzee arrives. What best describes your uncertainty about its p?",
            [
                "The average actor's interval, since a_bar is the best guess for a chimpanzee not yet seen.",
                "The interval of whichever known actor is nearest to the average.",
                "Nothing can, since the model has no intercept for it.",
                "The spread of the simulated new actors, since it adds sigma_actor to the doubt about a_bar.",
            ],
            why="The average actor's interval shows only how well a_bar is known. A newcomer also differs "
            "from the average, by an amount that sigma_actor describes, and here that is enough to put "
            "its p almost anywhere between 0 and 1.",
            points=1.5,
            evidence=_predicting_a_stranger,
        ),
    ],
    hints=[
        "Every function builds log-odds from an intercept and `b`. They differ in where the intercept comes "
        "from.",
        "xarray's .sel(actor=2) picks by label, and its arrays line up by the names of their dimensions "
        "when you add them.",
        "In NumPy, flatten chains and draws into one axis. A column of intercepts, shaped (draws, 1), then "
        "adds to `b`, shaped (draws, 4).",
    ],
    plots=(
        AnalysisPlot(
            "average_actor", "The average actor", "Treatment", "Probability of pulling left", first=0
        ),
        AnalysisPlot(
            "marginal_over_actors",
            "Marginal over actors",
            "Treatment",
            "Probability of pulling left",
            first=0,
        ),
        AnalysisPlot(
            "new_actors", "Simulated new actors", "Treatment", "Probability of pulling left", first=0
        ),
    ),
)
