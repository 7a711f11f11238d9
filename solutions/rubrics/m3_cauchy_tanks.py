from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Conclusion,
    Fit,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
    ShrinkagePlot,
)

ALL_SURVIVED = [1, 6, 19, 37]  # rows of the data, the small tanks first


def _which_tanks_move(fits):
    """The two largest changes are outward, and are in the large tanks where all survived."""
    shift = fits.result("median_shift")
    return set(abs(shift).argsort()[-2:]) == set(ALL_SURVIVED[2:]) and all(shift[ALL_SURVIVED] > 0)


rubric = Rubric(
    data="reedfrogs",
    models=[Model("cauchy_model", ["a", "a_bar", "sigma_tank"], sampler=Sampler(target_accept=0.95))],
    checks=[
        SameModel("cauchy_model", points=3.5),
        Quantity("cauchy_model", "a", statistics=("median",)),
        Quantity("cauchy_model", "a_bar"),
        Quantity("cauchy_model", "sigma_tank"),
        Analysis(
            "median_shift",
            [Fit("cauchy_model"), Fit("W1.multilevel_model")],
            points=2,
            hint="Take each fit's medians over chains and draws together, and then subtract.",
        ),
        Conclusion(
            "which_tanks_move",
            "Which intercepts change most when the population becomes Cauchy, and how?",
            [
                "All of them shrink more, by a similar amount, because sigma_tank is smaller than before.",
                "Those of tanks where all survived, which are pulled further in as outliers.",
                "Those of tanks near the average, which spread out.",
                "Those of tanks where all survived, which move further out.",
            ],
            why="When every tadpole survives, the data say only that the log-odds are high, and the prior "
            "must say how high. A Normal tail stops them quickly. A Cauchy tail hardly does, and leaves "
            "them without a posterior mean.",
            points=1.5,
            evidence=_which_tanks_move,
        ),
    ],
    hints=[
        "One line of W1's multilevel model changes.",
        "pm.Cauchy calls its location `alpha` and its scale `beta`. If your own fit diverges, raise "
        "target_accept.",
    ],
    plots=(
        ShrinkagePlot("cauchy_model", "a", "tank"),
        AnalysisPlot("median_shift", "Cauchy minus Normal", "Tank", "Shift in log-odds"),
    ),
)
