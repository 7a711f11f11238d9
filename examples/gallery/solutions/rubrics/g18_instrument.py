from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="wages",
    models=[Model("instrument_model", ["b_q", "b_e", "sigma_e", "sigma_w", "rho"])],
    checks=[SameModel("instrument_model", points=3), Quantity("instrument_model", "b_e")],
    hints=["Write the priors first, and the likelihood last."],
)
