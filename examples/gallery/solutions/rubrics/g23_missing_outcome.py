from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="gaps_in_y",
    models=[Model("missing_outcome_model", ["a", "b", "sigma"])],
    checks=[SameModel("missing_outcome_model", points=3), Quantity("missing_outcome_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
