from itertools import combinations

from grader.rubric import (
    Conclusion,
    IntervalPlot,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    WaicOrder,
    WaicPlot,
)

EFFECTS = {
    "pred_model": ["pred"],
    "size_model": ["size"],
    "both_model": ["pred", "size"],
    "interaction_model": ["pred", "size", "cell"],
}
SAMPLER = Sampler(
    target_accept=0.99,
    allowance="A standard deviation learned from two levels makes a funnel in either form, so a few "
    "transitions may diverge.",
)


def parameters(effects: list[str]) -> list[str]:
    return ["a", "a_bar", "sigma_tank", *(f"{kind}_{name}" for name in effects for kind in ["g", "sigma"])]


def _which_to_prefer(fits):
    """No model is clearly ahead of another."""
    gaps = [
        fits.gap(*pair)
        for pair in combinations(["pred_model", "size_model", "both_model", "interaction_model"], 2)
    ]
    return all(abs(gap) < min(2 * error + 1, 6) for gap, error in gaps)


rubric = Rubric(
    data="reedfrogs",
    models=[Model(name, parameters(effects), sampler=SAMPLER) for name, effects in EFFECTS.items()],
    checks=[
        *(SameModel(name, points=1.25) for name in EFFECTS),
        *(Quantity(name, "sigma_tank", points=0.5) for name in EFFECTS),
        WaicOrder(list(EFFECTS)),
        Conclusion(
            "which_to_prefer",
            "Which of the four models does WAIC favour?",
            [
                "None: the differences are within their errors.",
                "interaction_model, clearly, because it contains the other three.",
                "pred_model, clearly, because it leaves out what does not matter.",
                "Whichever has the lowest WAIC, since the size of the gap is beside the point.",
            ],
            why="The four lie within a few units, about as far apart as the standard errors of their "
            "differences, and their order changes from one run to the next. The tank intercepts absorb "
            "whatever a model leaves out.",
            evidence=_which_to_prefer,
        ),
        Conclusion(
            "why_hard_to_sample",
            "Why do these models diverge more readily than M1's?",
            [
                "They have more parameters than there are tanks, which no sampler can cope with.",
                "Predation and size are strongly correlated across the tanks.",
                "Two levels say very little about a standard deviation.",
                "The Binomial likelihood cannot be differentiated.",
            ],
            why="With two levels, sigma_pred and sigma_size may be tiny or large. The width of the effects' "
            "posterior changes greatly over that range, and no single step size suits all of it. The "
            "design itself is balanced.",
        ),
    ],
    hints=[
        "Each treatment needs what a second cluster needs: an index, a vector of effects with mean 0, and a "
        "sigma.",
        "With pred and size each coded 0 or 1 in alphabetical order, the cell is 2 * pred + size.",
        "A helper that adds one varying effect to the current model, given a name and an index, serves all "
        "four models.",
    ],
    plots=(
        WaicPlot(list(EFFECTS)),
        IntervalPlot(list(EFFECTS), ["sigma_tank", "sigma_pred", "sigma_size", "sigma_cell"]),
    ),
    sampling_seconds=600,
)
