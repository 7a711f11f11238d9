from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="houses",
    models=[Model("two_tables_model", ["a", "g0", "g1", "sigma_county", "sigma"])],
    checks=[SameModel("two_tables_model", points=3), Quantity("two_tables_model", "g1")],
    hints=["Write the priors first, and the likelihood last."],
)
