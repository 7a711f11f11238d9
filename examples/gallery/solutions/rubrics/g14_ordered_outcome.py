from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="ratings",
    models=[Model("ordered_outcome_model", ["cutpoints", "b"])],
    checks=[SameModel("ordered_outcome_model", points=3), Quantity("ordered_outcome_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
