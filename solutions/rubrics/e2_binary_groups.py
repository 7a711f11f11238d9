import numpy as np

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
)


def ninety_five_percent(fit):
    return {name: np.quantile(fit.posterior[name], [0.025, 0.975]) for name in ["a_bar", "sigma_group", "b"]}


rubric = Rubric(
    data="binary_groups",
    models=[Model("multilevel_model", ["a", "a_bar", "sigma_group", "b"])],
    checks=[
        SameModel("multilevel_model", points=4),
        *(Quantity("multilevel_model", name) for name in ["a_bar", "sigma_group", "b"]),
        Analysis(
            "intervals",
            [Fit("multilevel_model")],
            points=2,
            hint="An 89% interval leaves 5.5% of the draws on each side. Pool the chains, and use "
            "np.quantile.",
            mistakes=(Mistake(ninety_five_percent, "These are 95% intervals. The exercise asks for 89%."),),
        ),
        Conclusion(
            "what_makes_it_multilevel",
            "What makes the new model multilevel, when the given one is not?",
            [
                "It has a separate intercept for every group.",
                "Its prior for the intercepts is wider, so the groups are free to differ more.",
                "It lets the effect of x differ from group to group.",
                "The intercepts' prior has parameters that are learned.",
            ],
            why="Both models have an intercept per group. Only in the new one do the groups inform a_bar "
            "and sigma_group, and through them one another.",
        ),
    ],
    hints=[
        "The likelihood and `b` stay as they are. Only the prior of `a` changes.",
        "Define a_bar and sigma_group before `a`, and put them where its prior has two fixed numbers.",
    ],
    plots=(
        IntervalPlot(["multilevel_model"], ["a_bar", "sigma_group", "b"]),
        ShrinkagePlot("multilevel_model", "a", "group"),
    ),
)
