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

TRUTH = {"a_bar": 2.8, "sigma_group": 0.4, "b": 0.3}


def share_above(fit, truth):
    return {name: float((fit.posterior[name] > value).mean()) for name, value in truth.items()}


rubric = Rubric(
    data="count_groups",
    models=[Model("multilevel_model", ["a", *TRUTH])],
    checks=[
        SameModel("multilevel_model", points=4),
        *(Quantity("multilevel_model", name) for name in TRUTH),
        Analysis(
            "share_below",
            [Fit("multilevel_model"), Value(TRUTH)],
            points=2,
            hint="The mean of a comparison is the share of draws for which it holds.",
            mistakes=(Mistake(share_above, "You count the draws above the true value."),),
        ),
        Conclusion(
            "meaning_of_sigma",
            "With sigma_group = 0.4, what does a group one standard deviation above a_bar expect, compared "
            "with a group at a_bar and the same x?",
            [
                "A count that is higher by 0.4.",
                "A count that is higher by about 1.5, whatever the value of x.",
                "A count that is about 1.5 times as high, whatever the value of x.",
                "The same count, with 40% more variance.",
            ],
            why="Adding 0.4 to a log rate multiplies the rate by exp(0.4), about 1.5. With a log link, "
            "groups differ by factors rather than by amounts.",
        ),
    ],
    hints=[
        "As in E2, only the prior of `a` changes.",
        "The fixed prior's two numbers move up a level and become the prior of a_bar. sigma_group is new.",
    ],
    plots=(
        IntervalPlot(["multilevel_model"], list(TRUTH)),
        ShrinkagePlot("multilevel_model", "a", "group", link="log"),
    ),
)
