from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="counts",
    models=[Model("gamma_poisson_model", ["a", "b", "phi"])],
    checks=[SameModel("gamma_poisson_model", points=3), Quantity("gamma_poisson_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
