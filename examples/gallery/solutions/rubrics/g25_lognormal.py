from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="logs",
    models=[Model("lognormal_model", ["k", "power", "sigma"])],
    checks=[SameModel("lognormal_model", points=3), Quantity("lognormal_model", "power")],
    hints=["Write the priors first, and the likelihood last."],
)
