from grader.rubric import Conclusion, IntervalPlot, Model, Quantity, Rubric, SameModel

SCALARS = ["a_bar", "sigma_group", "sigma_block", "b"]

rubric = Rubric(
    data="count_blocks",
    models=[Model("cross_classified_model", ["a", "g", *SCALARS])],
    checks=[
        SameModel("cross_classified_model", points=5),
        *(Quantity("cross_classified_model", name, points=0.75) for name in SCALARS),
        Conclusion(
            "why_mean_zero",
            "Why does the prior of g have mean 0, rather than a mean of its own to learn?",
            [
                "Blocks are assumed to have no effect on the counts until the data show otherwise.",
                "The data could tell only the sum of that mean and a_bar.",
                "It forces the ten block effects to add up to exactly zero.",
                "There are fewer blocks than groups, too few to estimate a mean from.",
            ],
            why="Every row gets one a and one g, so raising all of one and lowering all of the other "
            "changes no prediction. One overall mean is enough, and it does not matter which cluster "
            "carries it. M5 shows what happens with two.",
            points=2,
        ),
    ],
    hints=[
        "Start from E4's model. Blocks need an index, a vector of effects and a sigma of their own.",
        "Index `a` by group and `g` by block, and add both inside the exponential.",
    ],
    plots=(
        IntervalPlot(["cross_classified_model"], SCALARS),
        IntervalPlot(["cross_classified_model"], ["g"]),
    ),
)
