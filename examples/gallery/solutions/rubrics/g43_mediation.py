from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="wages",
    models=[Model("mediation_model", ["b_qe", "b_qw", "b_ew", "sigma_e", "sigma_w"])],
    checks=[SameModel("mediation_model", points=3), Quantity("mediation_model", "b_ew")],
    hints=["Write the priors first, and the likelihood last."],
)
