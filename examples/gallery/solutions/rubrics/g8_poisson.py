from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="counts",
    models=[Model("poisson_model", ["a", "b"])],
    checks=[SameModel("poisson_model", points=3), Quantity("poisson_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
