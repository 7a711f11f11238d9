from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="series",
    models=[Model("arma_model", ["phi", "theta", "sigma"])],
    checks=[SameModel("arma_model", points=3), Quantity("arma_model", "phi")],
    hints=["Write the priors first, and the likelihood last."],
)
