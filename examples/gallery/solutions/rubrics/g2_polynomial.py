from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="curve",
    models=[Model("polynomial_model", ["a", "b1", "b2", "sigma"])],
    checks=[SameModel("polynomial_model", points=3), Quantity("polynomial_model", "b2")],
    hints=["Write the priors first, and the likelihood last."],
)
