from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="choices",
    models=[Model("strategies_model", ["share"])],
    checks=[SameModel("strategies_model", points=3), Quantity("strategies_model", "share")],
    hints=["Write the priors first, and the likelihood last."],
)
