from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="regression",
    models=[Model("multiple_model", ["a", "b_x", "b_z", "sigma"])],
    checks=[SameModel("multiple_model", points=3), Quantity("multiple_model", "b_x")],
    hints=["Write the priors first, and the likelihood last."],
)
