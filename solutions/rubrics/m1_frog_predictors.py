from grader.rubric import Conclusion, IntervalPlot, Quantity, Rubric, ShrinkagePlot, Trend
from rubrics._frog_predictors import FIVE_MODELS, FIVE_NAMES, five_structures


def _why_sigma_changes(fits):
    """Predation about halves sigma_tank, and size alone does little."""
    tank, pred, size = (fits.statistic(f"{name}_model", "sigma_tank") for name in ["tank", "pred", "size"])
    return pred < 0.6 * tank and size > 0.9 * tank


rubric = Rubric(
    data="reedfrogs",
    models=FIVE_MODELS,
    checks=[
        *five_structures(points=1, tank_points=0.5),
        Quantity("tank_model", "sigma_tank", within=0.25, points=0.5),
        Trend("sigma_tank", "pred_model", "tank_model", ratio=0.51, within=0.15),
        Trend("sigma_tank", "size_model", "tank_model", ratio=1, within=0.15),
        Trend("sigma_tank", "both_model", "tank_model", ratio=0.48, within=0.15),
        Trend("sigma_tank", "interaction_model", "tank_model", ratio=0.46, within=0.15),
        Conclusion(
            "why_sigma_changes",
            "What best explains how sigma_tank changes across the five models?",
            [
                "Any predictor lowers it, since more parameters always leave less variation over.",
                "It is the variation that the model leaves unexplained, and predation explains much of it.",
                "Predators make the tanks more alike, so survival varies less where they are present.",
                "Size has no effect on survival in any tank, so only predation can change it.",
            ],
            why="The tank intercepts soak up whatever the predictors leave out. Predation accounts for much "
            "of the difference between tanks, so sigma_tank halves when it comes in. Size alone accounts for "
            "little, which is not to say that it has no effect: it matters where there are predators.",
            evidence=_why_sigma_changes,
        ),
    ],
    hints=[
        "Start from W1's multilevel model, and add terms to its log-odds.",
        "The columns hold text. Turn each into 0 and 1, and multiply it by a slope or use it as an index.",
        "An interaction lets the effect of size depend on predation: add a slope for the product of the two "
        "indicators, or give each of the four combinations an effect of its own.",
    ],
    plots=(IntervalPlot(FIVE_NAMES, ["sigma_tank"]), ShrinkagePlot("tank_model", "a", "tank")),
)
