from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="cover",
    models=[Model("beta_model", ["a", "b", "kappa"])],
    checks=[SameModel("beta_model", points=3), Quantity("beta_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
