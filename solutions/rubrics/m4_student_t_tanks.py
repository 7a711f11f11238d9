from grader.rubric import (
    Analysis,
    Conclusion,
    Fit,
    Model,
    PosteriorPlot,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    ShrinkagePlot,
)


def _where_t_falls(fits):
    """The highest tank lies further out as the tails get heavier."""
    normal, student_t, cauchy = fits.result("highest_medians")
    return normal < student_t < cauchy


rubric = Rubric(
    data="reedfrogs",
    models=[Model("student_t_model", ["a", "a_bar", "sigma_tank"], sampler=Sampler(target_accept=0.95))],
    checks=[
        SameModel("student_t_model", points=3.5),
        Quantity("student_t_model", "a", statistics=("median",)),
        Quantity("student_t_model", "a_bar"),
        Quantity("student_t_model", "sigma_tank"),
        Analysis(
            "highest_medians",
            [Fit("W1.multilevel_model"), Fit("student_t_model"), Fit("M3.cauchy_model")],
            points=2,
            hint="Take a median for each tank first, and the maximum over tanks afterwards.",
        ),
        Conclusion(
            "where_t_falls",
            "How much does this population shrink the most extreme tanks?",
            [
                "Less than the Normal and more than the Cauchy, because its tails lie between.",
                "Less than either, because 2 degrees of freedom give heavier tails than the Cauchy's.",
                "More than either, because it has one more parameter.",
                "Just as the Normal does, because both are symmetric about a_bar.",
            ],
            why="The Cauchy is a t with 1 degree of freedom, and the Normal is the limit of many. With 2, "
            "the tails lie between theirs, and so does the shrinkage of the tanks out in those tails.",
            points=1.5,
            evidence=_where_t_falls,
        ),
    ],
    hints=[
        "The degrees of freedom are a fixed number here, with no prior.",
        "Pass pm.StudentT its arguments by name: `nu`, `mu` and `sigma`. Its `lam` is a precision.",
    ],
    plots=(ShrinkagePlot("student_t_model", "a", "tank"), PosteriorPlot("student_t_model", "sigma_tank")),
)
