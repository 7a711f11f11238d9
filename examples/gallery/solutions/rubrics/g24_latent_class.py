from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="sites",
    models=[Model("latent_class_model", ["psi", "p"])],
    checks=[SameModel("latent_class_model", points=3), Quantity("latent_class_model", "psi")],
    hints=["Write the priors first, and the likelihood last."],
)
