import pandas as pd
import pymc as pm

from grader.rubric import (
    Conclusion,
    Form,
    Model,
    PosteriorPlot,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    SamplerTable,
    Variant,
)
from rubrics.w3_chimpanzees import BLOCK, SAMPLER


def centred_model(data: pd.DataFrame) -> pm.Model:
    actor, block = data["actor"].to_numpy() - 1, data["block"].to_numpy() - 1
    treatment = (data["prosoc_left"] + 2 * data["condition"]).to_numpy()
    with pm.Model(coords={"actor": range(1, 8), "block": range(1, 7), "treatment": range(4)}) as model:
        a = pm.Normal("a", pm.Normal("a_bar", 0, 1.5), pm.Exponential("sigma_actor", 1), dims="actor")
        g = pm.Normal("g", 0, pm.Exponential("sigma_block", 1), dims="block")
        b = pm.Normal("b", 0, 0.5, dims="treatment")
        pm.Bernoulli("pulled_left", logit_p=a[actor] + g[block] + b[treatment], observed=data["pulled_left"])
    return model


def centred_with_small_steps(data: pd.DataFrame) -> pm.Model:
    return centred_model(data)


ALLOWANCE = "Its poor mixing is what the exercise shows."
CENTRED_FITS = (
    Variant(
        centred_model,
        BLOCK,
        "centred, target acceptance 0.8",
        Sampler(target_accept=0.8, allowance=ALLOWANCE),
    ),
    Variant(
        centred_with_small_steps,
        BLOCK,
        "centred, target acceptance 0.99",
        Sampler(target_accept=0.99, allowance=ALLOWANCE),
    ),
)


def _which_cure(fits):
    """Smaller steps leave some divergences, and the rewrite is several times as efficient as either."""
    centred = max(fits.efficiency(each.builder, "sigma_block") for each in CENTRED_FITS)
    return [
        fits.divergences("centred_with_small_steps") > 0,
        fits.efficiency("non_centred_model", "sigma_block") > 3 * centred,
    ]


def _which_cluster_needs_it(fits):
    """Only the blocks' sigma may be near zero."""
    block, actor = (
        fits.statistic("non_centred_model", name, "q5.5") for name in ["sigma_block", "sigma_actor"]
    )
    return block < 0.05 and actor > 0.5


rubric = Rubric(
    data="chimpanzees",
    models=[Model("non_centred_model", BLOCK, ordered_levels=("b",), sampler=SAMPLER, variants=CENTRED_FITS)],
    checks=[
        SameModel("non_centred_model", points=2.5),
        Form("non_centred_model", ["a"], "non-centred", points=2),
        Form("non_centred_model", ["g"], "non-centred", points=2),
        Quantity("non_centred_model", "sigma_actor", points=0.5),
        Quantity("non_centred_model", "sigma_block", points=0.5),
        Conclusion(
            "which_cure",
            "How do the two cures compare, for sigma_block?",
            [
                "A higher target acceptance does as well, since smaller steps always sample efficiently.",
                "Smaller steps are no sure cure, while the rewrite gives far more effective draws.",
                "The rewrite samples better, at the price of a different posterior.",
                "Neither helps, since six blocks are too few to sample a sigma from.",
            ],
            why="A higher target acceptance makes the sampler creep through the same funnel. That "
            "often cuts the divergences, but it adds little progress, and a chain can still "
            "stick in the neck. The rewrite removes the funnel, and leaves the posterior of "
            "the named parameters exactly as it was.",
            points=1.25,
            evidence=_which_cure,
        ),
        Conclusion(
            "which_cluster_needs_it",
            "Which cluster gains more from being non-centred?",
            [
                "Actors, because their sigma is the larger.",
                "Both gain alike, since the non-centred form is always the better one.",
                "Blocks, because their sigma may be near zero.",
                "Actors, because only their prior has a mean to take out.",
            ],
            why="The neck of the funnel is at small sigma, and the posterior of sigma_block reaches right "
            "into it. The actors differ widely and the data pin most of them down, so they sample at "
            "least as well centred.",
            points=1.25,
            evidence=_which_cluster_needs_it,
        ),
    ],
    hints=[
        "Do to `a` and to `g` what you did to `x` in W4.",
        "Each needs a vector of standard Normals, of its own length. Scale it by the sigma, and add the "
        "mean if there is one.",
        "Wrap each result in pm.Deterministic under the name that the statement gives, and index that.",
    ],
    plots=(
        SamplerTable(["centred_model", "centred_with_small_steps", "non_centred_model"], "sigma_block"),
        PosteriorPlot("non_centred_model", "sigma_block"),
    ),
)
