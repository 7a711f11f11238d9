from grader.rubric import (
    Analysis,
    Conclusion,
    Fit,
    IntervalPlot,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    WaicOrder,
    WaicPlot,
)

ACTOR = ["a", "a_bar", "sigma_actor", "b"]
BLOCK = [*ACTOR, "g", "sigma_block"]
MODELS = {"actor_model": ACTOR, "block_model": BLOCK, "treatment_model": [*BLOCK, "sigma_treatment"]}
SAMPLER = Sampler(target_accept=0.99)


def _which_cluster_varies(fits):
    """Blocks hardly vary, and add little to the penalty or to WAIC."""
    return [
        fits.statistic("block_model", "sigma_block") < 0.3,
        fits.statistic("block_model", "sigma_actor") > 1.5,
        fits.penalty("block_model") - fits.penalty("actor_model") < 3,
        abs(fits.gap("block_model", "actor_model")[0]) < 3,
    ]


rubric = Rubric(
    data="chimpanzees",
    models=[
        Model(name, parameters, ordered_levels=("b",), sampler=SAMPLER) for name, parameters in MODELS.items()
    ],
    checks=[
        *(SameModel(name, points=1.5) for name in MODELS),
        Quantity("actor_model", "b", points=0.5),
        Quantity("block_model", "a_bar", points=0.5),
        Quantity("block_model", "sigma_actor", points=0.5),
        Quantity("block_model", "sigma_block", points=0.5),
        Quantity("treatment_model", "sigma_treatment", statistics=("median",), points=0.5),
        WaicOrder(list(MODELS), points=0.5),
        Analysis(
            "partner_effect",
            [Fit("block_model")],
            hint="Treatments 0 and 1 have no partner, and 1 and 3 have the prosocial lever on the left.",
        ),
        Conclusion(
            "which_cluster_varies",
            "block_model has seven more parameters than actor_model, and nearly the same WAIC. Why?",
            [
                "Blocks vary as much as actors do, and the gain in fit just cancels the larger penalty.",
                "WAIC takes no account of parameters below the top level.",
                "Each actor took part in one block only, so the two cannot be told apart.",
                "Blocks hardly vary, so their effects are shrunk almost to zero and barely add any penalty.",
            ],
            why="sigma_actor is about 2 and sigma_block about 0.2. Having learned that blocks are alike, "
            "the model holds their effects near zero, where they neither help nor cost much. A cluster "
            "that turns out not to matter is cheap to include.",
            points=1.5,
            evidence=_which_cluster_varies,
        ),
    ],
    hints=[
        "Actors and blocks are labelled from 1, and Python counts from 0. The treatment already starts at 0.",
        "Only `a` has a learned mean. `g` and `b` are centred on 0.",
        "In treatment_model, sigma_treatment takes the place of the 0.5. Divergences in your own fits are "
        "the subject of W4 and W5.",
    ],
    plots=(
        IntervalPlot(list(MODELS), ["sigma_actor", "sigma_block", "sigma_treatment"]),
        WaicPlot(list(MODELS)),
    ),
)
