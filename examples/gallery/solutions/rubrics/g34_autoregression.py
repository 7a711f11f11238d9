from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="series",
    models=[Model("autoregression_model", ["a", "rho", "sigma"])],
    checks=[SameModel("autoregression_model", points=3), Quantity("autoregression_model", "rho")],
    hints=["Write the priors first, and the likelihood last."],
)
