from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="regression",
    models=[Model("quantile_model", ["a", "b", "scale"])],
    checks=[SameModel("quantile_model", points=3), Quantity("quantile_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
