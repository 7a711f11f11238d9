from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="census",
    models=[Model("growth_model", ["r", "capacity", "sigma"])],
    checks=[SameModel("growth_model", points=3), Quantity("growth_model", "capacity")],
    hints=["Write the priors first, and the likelihood last."],
)
