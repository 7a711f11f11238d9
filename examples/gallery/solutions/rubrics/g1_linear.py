from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="heights",
    models=[Model("linear_model", ["a", "b", "sigma"])],
    checks=[SameModel("linear_model", points=3), Quantity("linear_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
