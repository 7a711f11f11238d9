from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="regression",
    models=[Model("interaction_model", ["a", "b_x", "b_z", "b_xz", "sigma"])],
    checks=[SameModel("interaction_model", points=3), Quantity("interaction_model", "b_xz")],
    hints=["Write the priors first, and the likelihood last."],
)
