from grader.rubric import Model, PosteriorPlot, Quantity, Rubric, SameModel

rubric = Rubric(
    data="example",
    models=[Model("mean_model", ["mu", "sigma"])],
    checks=[
        SameModel("mean_model", points=3),
        Quantity("mean_model", "mu"),
        Quantity("mean_model", "sigma"),
    ],
    hints=["Each line of the maths is one variable of the model. Write the priors first."],
    plots=(PosteriorPlot("mean_model", "mu"),),
)
