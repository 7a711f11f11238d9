from grader.rubric import Model, PriorPredictive, Quantity, Rubric, Structure

rubric = Rubric(
    data="regression",
    models=[Model("own_priors_model", ["a", "b_x", "b_z", "sigma"], required=["sigma"])],
    checks=[
        Structure("own_priors_model", ["x", "z"], among=["x", "z", "kind"], points=3),
        PriorPredictive("own_priors_model", low=-15, high=15),
        Quantity("own_priors_model", "sigma"),
    ],
    hints=["Write the priors first, and the likelihood last."],
)
