from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Conclusion,
    Fit,
    IntervalPlot,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    WaicOrder,
    WaicPlot,
)

SLOPES = ["b_a", "b_c", "b_i", "b_ia", "b_ic"]
POOLED = ["cutpoints", *SLOPES]
PERSON = [*POOLED, "a", "a_bar", "sigma_id"]
SAMPLER = Sampler(target_accept=0.85, tune=400, draws=1400)


def _slopes_with_people(fits):
    """Taken together, the slopes grow."""
    pooled, person = (
        sum(abs(fits.statistic(name, b)) for b in SLOPES) for name in ["pooled_model", "person_model"]
    )
    return person > 1.1 * pooled


rubric = Rubric(
    data="trolley",
    models=[Model("pooled_model", POOLED, sampler=SAMPLER), Model("person_model", PERSON, sampler=SAMPLER)],
    checks=[
        SameModel("pooled_model", points=2),
        SameModel("person_model", points=2.5),
        Quantity("pooled_model", "b_a", points=0.5),
        Quantity("pooled_model", "b_ic", points=0.5),
        Quantity("person_model", "b_a", points=0.5),
        Quantity("person_model", "b_ic", points=0.5),
        Quantity("person_model", "sigma_id", points=0.5),
        WaicOrder(["pooled_model", "person_model"], points=0.5),
        Analysis(
            "response_probabilities",
            [Fit("pooled_model")],
            points=1.5,
            hint="Three slopes apply to this dilemma. In each draw, the cutpoints minus phi are cumulative "
            "log-odds, and you need each response's own probability.",
        ),
        Conclusion(
            "slopes_with_people",
            "What happens to the slopes, taken together, once each person has an intercept?",
            [
                "They move away from zero, because the differences between people had been blurring them.",
                "They shrink towards zero, because partial pooling regularises every parameter of a model.",
                "They stay as they were, because everyone rated the same dilemmas.",
                "They change sign, because who gives the rating confounds the kind of dilemma.",
            ],
            why="The design is balanced, so people are no confound. But on a logit scale, averaging over "
            "people who differ flattens every effect. The pooled slopes describe that average, and the "
            "multilevel slopes describe the larger change within one person.",
            evidence=_slopes_with_people,
        ),
    ],
    hints=[
        "pm.OrderedLogistic counts its categories from 0, and the responses start from 1.",
        "Give the cutpoints transform=pm.distributions.transforms.ordered, and an increasing initval.",
        "pd.factorize turns the text in `id` into positions for `a`. For the analysis, the probability of "
        "response k is that of k or less, minus that of k - 1 or less.",
    ],
    plots=(
        IntervalPlot(["pooled_model", "person_model"], SLOPES),
        WaicPlot(["pooled_model", "person_model"]),
        AnalysisPlot(
            "response_probabilities", "Ratings of intended harm by contact", "Response", "Probability"
        ),
    ),
    seconds=30,
    sampling_seconds=1800,
)
