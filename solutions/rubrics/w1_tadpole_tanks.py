from scipy.special import expit

from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Conclusion,
    Data,
    Fit,
    Mistake,
    Model,
    PosteriorPlot,
    Quantity,
    Rng,
    Rubric,
    SameModel,
    ShrinkagePlot,
    Waic,
    WaicPlot,
)

MODELS = ["single_model", "multilevel_model", "half_normal_model"]


def mean_of_log_odds(fit, data):
    estimate = expit(fit.posterior["a"].mean(("chain", "draw"))).to_numpy()
    return (data["propsurv"] - estimate).abs().groupby(data["density"]).mean().to_numpy()


def _population(fit):
    return [fit.posterior[name].to_numpy().ravel() for name in ["a_bar", "sigma_tank"]]


def mean_of_sigma(fit, rng):
    a_bar, sigma_tank = _population(fit)
    return expit(rng.normal(a_bar, sigma_tank.mean()))


def means_of_both(fit, rng):
    a_bar, sigma_tank = _population(fit)
    return expit(rng.normal(a_bar.mean(), sigma_tank.mean(), a_bar.size))


def log_odds_returned(fit, rng):
    return rng.normal(*_population(fit))


def _which_tanks_shrink(fits):
    """The tanks of density 10 move most."""
    return fits.result("shrinkage_by_density").argmax() == 0


def _effective_parameters(fits):
    """The penalty falls from about 26 to about 21."""
    return abs(fits.penalty("single_model") - 26) < 1.5 and abs(fits.penalty("multilevel_model") - 21) < 1.5


rubric = Rubric(
    data="reedfrogs",
    models=[
        Model("single_model", ["a"]),
        Model("multilevel_model", ["a", "a_bar", "sigma_tank"]),
        Model("half_normal_model", ["a", "a_bar", "sigma_tank"]),
    ],
    checks=[
        SameModel("single_model"),
        SameModel("multilevel_model", points=2),
        SameModel("half_normal_model"),
        Quantity("single_model", "a", points=0.5),
        Quantity("multilevel_model", "a_bar", points=0.5),
        Quantity("multilevel_model", "sigma_tank", points=0.5),
        Quantity("half_normal_model", "sigma_tank", points=0.5),
        Waic("single_model", within=4, points=0.5),
        Waic("multilevel_model", within=4, points=0.5),
        Analysis(
            "shrinkage_by_density",
            [Fit("multilevel_model"), Data()],
            hint="Take the inverse logit of every draw before you average, and the absolute value tank by "
            "tank.",
            mistakes=(
                Mistake(
                    mean_of_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        Analysis(
            "new_tanks",
            [Fit("multilevel_model"), Rng()],
            hint="A new tank is none of the 48. Its log-odds depend on both a_bar and sigma_tank.",
            mistakes=(
                Mistake(
                    mean_of_sigma,
                    "You use the mean of sigma_tank. Each new tank needs its own draw's sigma_tank.",
                ),
                Mistake(
                    means_of_both,
                    "You use the means of a_bar and sigma_tank, which leaves out the uncertainty about them.",
                ),
                Mistake(log_odds_returned, "These are log-odds. Turn them into probabilities."),
            ),
        ),
        Conclusion(
            "which_tanks_shrink",
            "In which tanks does the multilevel estimate lie furthest from the raw proportion, on average?",
            [
                "Those of density 35, because they weigh most in the estimate of a_bar.",
                "None in particular, because all the tanks share one sigma_tank.",
                "Those of density 10, because their own data say least about them.",
                "Those whose raw proportion is nearest to the average tank's.",
            ],
            why="Each estimate is a compromise between the tank's own data and the population of tanks. "
            "Ten tadpoles carry less information than 35, so the population gets more of a say.",
            points=0.5,
            evidence=_which_tanks_shrink,
        ),
        Conclusion(
            "effective_parameters",
            "multilevel_model has two more parameters than single_model. What happens to WAIC's penalty, the "
            "effective number of parameters?",
            [
                "It falls, because the learned prior regularises the intercepts better.",
                "It rises by about two, one for each of the new parameters.",
                "It stays at 48, because each tank still has an intercept of its own.",
                "It rises by far more than two, because every intercept depends on the new parameters.",
            ],
            why="The penalty measures how freely the model follows the sample, and is no count of symbols. "
            "A prior centred where the tanks really are leaves the intercepts less to do: about 21 "
            "against 26.",
            points=0.5,
            evidence=_effective_parameters,
        ),
    ],
    hints=[
        "There is one tank per row, so `a` has 48 elements and lines up with the data without an index.",
        "In the multilevel model, the two numbers in the prior of `a` become variables with priors of their "
        "own. Define them first.",
        "pm.Binomial takes log-odds as `logit_p`. In the analyses, scipy.special.expit turns log-odds into "
        "probabilities, and rng.normal accepts whole arrays of means and standard deviations.",
    ],
    plots=(
        ShrinkagePlot("multilevel_model", "a", "tank"),
        PosteriorPlot("multilevel_model", "sigma_tank"),
        WaicPlot(MODELS),
        AnalysisPlot("new_tanks", "The population of new tanks", "Probability of survival"),
    ),
)
