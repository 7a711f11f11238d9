from itertools import combinations

from grader.rubric import Analysis, Conclusion, LogLikelihood, Mistake, Rubric, Waic, WaicOrder, WaicPlot
from rubrics._frog_predictors import FIVE_MODELS, FIVE_NAMES, five_structures


def mean_of_logs(log_lik):
    return log_lik.mean(axis=0)


def population_variance(log_lik):
    return log_lik.var(axis=0)


def standard_deviation(log_lik):
    return log_lik.std(axis=0, ddof=1)


def _what_waic_says(fits):
    """No model is clearly ahead of another."""
    gaps = [fits.gap(*pair) for pair in combinations(FIVE_NAMES, 2)]
    return all(abs(gap) < min(2 * error + 1, 6) for gap, error in gaps)


rubric = Rubric(
    data="reedfrogs",
    models=FIVE_MODELS,
    checks=[
        *five_structures(points=0.25, tank_points=0.25),
        # Wider than for an exact model, since the choice of priors moves WAIC by a few units.
        *(Waic(name, within=6, points=0.25) for name in FIVE_NAMES),
        WaicOrder(FIVE_NAMES),
        Analysis(
            "pointwise_lppd",
            [LogLikelihood("tank_model")],
            own_work=True,
            points=1.5,
            hint="Average the likelihoods over the draws, and only then take the logarithm.",
            mistakes=(
                Mistake(
                    mean_of_logs,
                    "You average the log likelihoods. Average the likelihoods, and then take the logarithm.",
                ),
            ),
        ),
        Analysis(
            "pointwise_penalty",
            [LogLikelihood("tank_model")],
            own_work=True,
            hint="NumPy's variance divides by the number of draws unless you pass ddof=1.",
            mistakes=(
                Mistake(
                    population_variance,
                    "This variance divides by the number of draws. The exercise asks for ddof=1.",
                ),
                Mistake(standard_deviation, "This is the standard deviation. The penalty is the variance."),
            ),
        ),
        Analysis(
            "total_waic",
            [LogLikelihood("pred_model")],
            own_work=True,
            hint="Get the two pointwise functions right first. WAIC is on the deviance scale, so it is "
            "positive here.",
        ),
        Analysis(
            "compare_models",
            [LogLikelihood(FIVE_NAMES)],
            own_work=True,
            points=2,
            hint="Subtract the best model's WAIC tank by tank before you take a variance. That variance "
            "has ddof=1 too.",
        ),
        Conclusion(
            "what_waic_says",
            "What does the comparison of the five models show?",
            [
                "The model with the lowest WAIC is the true one, and the other four can be discarded.",
                "Predation has no effect on survival, or its models would be far ahead of the others.",
                "The models with predation predict far better, in step with their smaller sigma_tank.",
                "A tie: tank intercepts can absorb what the predictors would explain.",
            ],
            why="The differences are a few units, no more than their standard errors, so their order is "
            "noise. An intercept per tank fits these tanks about as well with predictors as without. "
            "Predation matters a great deal, as sigma_tank showed: WAIC scores prediction, and does not "
            "measure causes.",
            evidence=_what_waic_says,
        ),
    ],
    hints=[
        "Draws are on axis 0. Each pointwise function collapses that axis and keeps one number per tank.",
        "scipy.special.logsumexp gives the log of a sum of exponentials without underflow. A mean is that "
        "sum over the number of draws.",
        "For the table, keep every model's 48 values of waic[i]. Find the model with the lowest sum, and "
        "subtract its values from each model's.",
    ],
    plots=(WaicPlot(FIVE_NAMES),),
)
