from grader.rubric import Model, Quantity, Rubric, SameModel, Sampler

rubric = Rubric(
    data="curve",
    models=[
        Model(
            "hilbert_space_model",
            ["f_hsgp_coeffs", "eta", "ell", "sigma"],
            ordered_levels=["f_hsgp_coeffs"],
            sampler=Sampler(target_accept=0.99),
        )
    ],
    checks=[SameModel("hilbert_space_model", points=3), Quantity("hilbert_space_model", "sigma")],
    hints=["Write the priors first, and the likelihood last."],
)
