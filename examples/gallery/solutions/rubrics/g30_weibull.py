from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="lifetimes",
    models=[Model("weibull_model", ["a", "b", "k"])],
    checks=[SameModel("weibull_model", points=3), Quantity("weibull_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
