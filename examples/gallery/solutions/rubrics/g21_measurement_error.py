from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="surveys",
    models=[Model("measurement_error_model", ["truth", "a", "b", "sigma"])],
    checks=[SameModel("measurement_error_model", points=3), Quantity("measurement_error_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
