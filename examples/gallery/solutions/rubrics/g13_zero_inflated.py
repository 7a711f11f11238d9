from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="catches",
    models=[Model("zero_inflated_model", ["psi", "a", "b"])],
    checks=[SameModel("zero_inflated_model", points=3), Quantity("zero_inflated_model", "psi")],
    hints=["Write the priors first, and the likelihood last."],
)
