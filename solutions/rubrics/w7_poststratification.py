import pandas as pd
from scipy.special import expit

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
    Rubric,
    SameModel,
    Sampler,
    Value,
)

CLUSTERS = ["age", "decade", "educ", "state"]
SIGMAS = [f"sigma_{cluster}" for cluster in CLUSTERS]
PARAMETERS = ["a_bar", *(f"g_{cluster}" for cluster in CLUSTERS), *SIGMAS]
FIT, CENSUS = Fit("survey_model"), Data("census")


def mean_of_log_odds(fit, census):
    means = fit.posterior.mean(("chain", "draw"))
    effects = (
        means[f"g_{name}"].to_numpy()[pd.factorize(census[name], sort=True)[0]]
        for name in ["age", "decade", "educ", "state"]
    )
    return expit(float(means["a_bar"]) + sum(effects))


def _why_it_beats_raw(fits):
    """The post-stratified estimates are nearer the truth."""
    return fits.result("state_errors", "poststratified") < fits.result("state_errors", "raw")


rubric = Rubric(
    data="survey",
    models=[Model("survey_model", PARAMETERS, sampler=Sampler(target_accept=0.99))],
    checks=[
        SameModel("survey_model", points=3),
        Quantity("survey_model", "a_bar", points=0.5),
        Quantity("survey_model", "sigma_educ", statistics=("median",), points=0.5),
        Quantity("survey_model", "g_state", points=0.5),
        Analysis(
            "cell_probabilities",
            [FIT, CENSUS],
            points=1.5,
            hint="Every cell has a_bar and all four effects, even if nobody in the survey belongs to it. "
            "Take the inverse logit in each draw, and average afterwards.",
            mistakes=(
                Mistake(
                    mean_of_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        *(
            Analysis(
                "poststratify",
                [FIT, CENSUS, Value(by)],
                title=f"poststratify, by {by}",
                hint="Get cell_probabilities right first. Weight them by the census's counts, and divide by "
                "the total count of that label of `by` alone.",
            )
            for by in ["state", "age"]
        ),
        Analysis(
            "state_errors",
            [FIT, Data(), CENSUS],
            hint="Get poststratify right first. The truth is weighted by the counts too, and the last "
            "average, over states, is not.",
        ),
        Conclusion(
            "why_it_beats_raw",
            "Why do the post-stratified estimates for states beat the raw proportions?",
            [
                "The weights undo the survey's bias, and pooling steadies small states.",
                "Partial pooling by itself removes the bias of a sample, and the weights only add precision.",
                "Cells with nobody in the survey are left out, so they add no noise.",
                "The census says how many women in each cell kept their name.",
            ],
            why="The survey has too many highly educated women, who keep their names more often, so its raw "
            "proportions run high. Census weights restore the true mix. That needs an estimate for "
            "every cell, even the empty ones, which the multilevel model supplies.",
            evidence=_why_it_beats_raw,
        ),
    ],
    hints=[
        "The four clusters are built alike, so a loop over their names can write them all.",
        "pd.factorize with sort=True gives the same positions in the census as in the survey, since both "
        "have every label.",
        "Index the last axis of each effect's draws by the census's positions, and add them to a_bar. A "
        "weighted average is the grouped sum of count * p over the grouped sum of count.",
    ],
    plots=(
        AnalysisPlot("poststratify", "Post-stratified estimates", "State", "Share who kept their name"),
        IntervalPlot(["survey_model"], SIGMAS),
    ),
    sampling_seconds=900,
)
