from grader.rubric import Model, Quantity, Rubric, SameModel, Sampler

rubric = Rubric(
    data="coast",
    models=[Model("latent_process_model", ["a", "f", "eta", "ell"], sampler=Sampler(target_accept=0.99))],
    checks=[SameModel("latent_process_model", points=3), Quantity("latent_process_model", "a")],
    hints=["Write the priors first, and the likelihood last."],
)
