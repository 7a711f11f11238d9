from grader.rubric import Model, Quantity, Rubric, SameModel

rubric = Rubric(
    data="quiz",
    models=[Model("item_response_model", ["ability", "difficulty", "sigma_item"])],
    checks=[SameModel("item_response_model", points=3), Quantity("item_response_model", "sigma_item")],
    hints=["Write the priors first, and the likelihood last."],
)
