from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="waits",
    models=[Model("censored_model", ["a", "b"])],
    checks=[SameModel("censored_model", points=3), Quantity("censored_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
