from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="coast",
    models=[Model("latent_process_model", ["a", "f", "eta", "ell"])],
    checks=[SameModel("latent_process_model", points=3), Quantity("latent_process_model", "a")],
    hints=["Write the priors first, and the likelihood last."],
)
