from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="choices",
    models=[Model("softmax_model", ["a", "b"], ordered_levels=["a", "b"])],
    checks=[SameModel("softmax_model", points=3), Quantity("softmax_model", "b")],
    hints=["Write the priors first, and the likelihood last."],
)
