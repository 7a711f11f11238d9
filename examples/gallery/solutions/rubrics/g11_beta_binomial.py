from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="doses",
    models=[Model("beta_binomial_model", ["a", "b", "theta"])],
    checks=[SameModel("beta_binomial_model", points=3), Quantity("beta_binomial_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
