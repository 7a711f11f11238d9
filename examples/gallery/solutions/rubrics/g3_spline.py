from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="curve",
    models=[Model("spline_model", ["a", "w", "sigma"], ordered_levels=["w"])],
    checks=[SameModel("spline_model", points=3), Quantity("spline_model", "sigma")],
    hints=["Write the priors first, and the likelihood last."],
)
