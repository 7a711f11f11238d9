from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="accidents",
    models=[Model("switch_point_model", ["early", "late"])],
    checks=[SameModel("switch_point_model", points=3), Quantity("switch_point_model", "late")],
    hints=["Write the priors first, and the likelihood last."],
)
