from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="cafes",
    models=[Model("slopes_model", ["a", "b", "a_bar", "b_bar", "sigma_a", "sigma_b", "rho", "sigma"])],
    checks=[SameModel("slopes_model", points=3), Quantity("slopes_model", "b_bar")],
    hints=["Write the priors first, and the likelihood last."],
)
