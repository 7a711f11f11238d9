from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="clusters",
    models=[Model("mixture_model", ["w", "mu", "sigma"])],
    checks=[SameModel("mixture_model", points=3), Quantity("mixture_model", "sigma")],
    hints=["Write the priors first, and the likelihood last."],
)
