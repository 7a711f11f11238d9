from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="accidents",
    models=[Model("random_walk_model", ["level", "step"])],
    checks=[SameModel("random_walk_model", points=3), Quantity("random_walk_model", "step")],
    hints=["Write the priors first, and the likelihood last."],
)
