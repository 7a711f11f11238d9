from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="regression",
    models=[Model("sum_to_zero_model", ["a", "effect", "sigma"])],
    checks=[SameModel("sum_to_zero_model", points=3), Quantity("sum_to_zero_model", "a")],
    hints=["Write the priors first, and the likelihood last."],
)
