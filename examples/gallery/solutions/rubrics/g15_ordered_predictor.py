from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="schooling",
    models=[Model("ordered_predictor_model", ["a", "b", "delta", "sigma"])],
    checks=[SameModel("ordered_predictor_model", points=3), Quantity("ordered_predictor_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
