from grader.rubric import Conclusion, Form, IntervalPlot, Model, Rubric, SameModel, Sampler, SamplerTable


def _what_goes_wrong(fits):
    """The centred fit diverges, and misses the low values of v."""
    return [
        fits.divergences("centred_model") > 0,
        fits.statistic("centred_model", "v") > 0.3,
        fits.statistic("centred_model", "v", "sd") < 2.8,
    ]


def _why_the_rewrite_works(fits):
    """The non-centred fit has no divergence, and finds the true sd of v."""
    return (
        not fits.divergences("non_centred_model")
        and abs(fits.statistic("non_centred_model", "v", "sd") - 3) < 0.15
    )


rubric = Rubric(
    data=None,
    models=[
        Model(
            "centred_model",
            ["v", "x"],
            sampler=Sampler(target_accept=0.8, allowance="Its divergences are what the exercise shows."),
        ),
        Model("non_centred_model", ["v", "x"]),
    ],
    checks=[
        SameModel("centred_model", points=1.5),
        Form("centred_model", ["x"], "centred"),
        SameModel("non_centred_model", points=1.5),
        Form("non_centred_model", ["x"], "non-centred", points=3),
        Conclusion(
            "what_goes_wrong",
            "What is wrong with the centred model's draws of v?",
            [
                "Nothing but their number: they are unbiased, so thinning the chain would mend them.",
                "They follow another distribution, because the two models define different priors.",
                "They miss the low values, where the funnel is narrow.",
                "They spread too widely, because each divergence throws the chain far out.",
            ],
            why="Where v is low, x is confined to a sliver, and a step size that suits the rest overshoots "
            "it. The chain diverges there and stays out, so the mean of v comes out too high and its sd "
            "below the true 3. That is bias, and no amount of thinning removes it.",
            points=1.5,
            evidence=_what_goes_wrong,
        ),
        Conclusion(
            "why_the_rewrite_works",
            "Why does the non-centred model sample well?",
            [
                "The sampler explores two independent Normals, so one step size suits every region.",
                "It puts a tighter prior on x, which removes the neck from the distribution.",
                "It has fewer free variables, since x is no longer one of them.",
                "Deterministic variables are sampled with a smaller step size.",
            ],
            why="The distribution of v and x is unchanged, and there are still two free variables. But the "
            "sampler now moves where the curvature is the same everywhere, and the funnel is computed "
            "afterwards.",
            points=1.5,
            evidence=_why_the_rewrite_works,
        ),
    ],
    hints=[
        "A model needs no observed variable. With none, you sample its prior.",
        "Any Normal variable is its mean plus its standard deviation times a standard Normal.",
    ],
    plots=(
        SamplerTable(["centred_model", "non_centred_model"], "v"),
        IntervalPlot(["centred_model", "non_centred_model"], ["v"]),
    ),
)
