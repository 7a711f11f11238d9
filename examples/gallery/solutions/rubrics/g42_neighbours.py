from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="coast",
    models=[Model("neighbours_model", ["a", "phi", "alpha"])],
    checks=[SameModel("neighbours_model", points=3), Quantity("neighbours_model", "a")],
    hints=["Write the priors first, and the likelihood last."],
)
