from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="clusters",
    models=[Model("hidden_markov_model", ["stay", "mu", "sigma"])],
    checks=[SameModel("hidden_markov_model", points=3), Quantity("hidden_markov_model", "sigma")],
    hints=["Write the priors first, and the likelihood last."],
)
