from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="recruits",
    models=[Model("truncated_model", ["a", "b", "sigma"])],
    checks=[SameModel("truncated_model", points=3), Quantity("truncated_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
