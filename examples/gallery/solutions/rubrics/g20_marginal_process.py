from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="transect",
    models=[Model("marginal_process_model", ["eta", "ell", "sigma"])],
    checks=[SameModel("marginal_process_model", points=3), Quantity("marginal_process_model", "sigma")],
    hints=["Write the priors first, and the likelihood last."],
)
