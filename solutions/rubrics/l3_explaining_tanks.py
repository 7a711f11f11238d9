from grader.rubric import (
    Conclusion,
    IntervalPlot,
    Quantity,
    Rubric,
    Structure,
    Trend,
    Waic,
    WaicOrder,
    WaicPlot,
)
from rubrics._frog_predictors import TREATMENTS, additive, interaction, no_predictor

MODELS = ["null_model", "additive_model", "interaction_model"]


def _what_the_treatments_change(fits):
    """sigma_tank about halves, and WAIC hardly moves."""
    ratio = fits.statistic("additive_model", "sigma_tank") / fits.statistic("null_model", "sigma_tank")
    return 0.4 < ratio < 0.6 and abs(fits.gap("additive_model", "null_model")[0]) < 5


rubric = Rubric(
    data="reedfrogs",
    models=[no_predictor("null_model"), additive("additive_model"), interaction("interaction_model")],
    checks=[
        Structure("null_model", [], TREATMENTS),
        Structure("additive_model", TREATMENTS, TREATMENTS, points=1.5),
        Structure("interaction_model", TREATMENTS, TREATMENTS, interaction=True, points=1.5),
        *(Waic(name, within=6, points=0.5) for name in MODELS),
        WaicOrder(MODELS, points=0.5),
        Quantity("null_model", "sigma_tank", within=0.25, points=0.5),
        Trend("sigma_tank", "additive_model", "null_model", ratio=0.48, within=0.15),
        Trend("sigma_tank", "interaction_model", "null_model", ratio=0.46, within=0.15),
        Conclusion(
            "what_the_treatments_change",
            "What changes when the treatments come into the model?",
            [
                "WAIC and sigma_tank both fall sharply, since they measure the same thing.",
                "WAIC falls sharply, and sigma_tank stays, since it is a property of the tanks.",
                "sigma_tank falls to zero, so the tank intercepts are no longer needed.",
                "sigma_tank about halves, and WAIC hardly moves, since the intercepts fitted well already.",
            ],
            why="The treatments take over variation that the intercepts had been describing, so the fit to "
            "these tanks is much the same and the unexplained part is smaller. It is not zero: tanks "
            "that were treated alike still differ.",
            points=1.5,
            evidence=_what_the_treatments_change,
        ),
    ],
    hints=[
        "null_model is W1's multilevel model. The others add terms to its log-odds.",
        "Turn `pred` and `size` into 0 and 1. The additive model has a slope for each, and the interaction "
        "has a third for their product.",
    ],
    plots=(IntervalPlot(MODELS, ["sigma_tank"]), WaicPlot(MODELS)),
)
