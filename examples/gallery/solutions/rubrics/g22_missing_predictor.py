from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="gaps_in_x",
    models=[Model("missing_predictor_model", ["a", "b", "nu", "x_missing", "sigma"])],
    checks=[SameModel("missing_predictor_model", points=3), Quantity("missing_predictor_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
