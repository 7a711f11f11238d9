from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="regression",
    models=[Model("robust_model", ["a", "b", "nu", "sigma"])],
    checks=[SameModel("robust_model", points=3), Quantity("robust_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
