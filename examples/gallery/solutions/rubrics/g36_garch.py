from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="returns",
    models=[Model("garch_model", ["omega", "alpha", "beta"])],
    checks=[SameModel("garch_model", points=3), Quantity("garch_model", "alpha")],
    hints=["Write the priors first, and the likelihood last."],
)
