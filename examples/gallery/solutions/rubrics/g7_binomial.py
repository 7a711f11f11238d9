from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="doses",
    models=[Model("binomial_model", ["a", "b"])],
    checks=[SameModel("binomial_model", points=3), Quantity("binomial_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
