from grader.rubric import (
    Analysis,
    Between,
    Conclusion,
    IntervalPlot,
    Model,
    PosteriorPlot,
    Quantity,
    Rubric,
    SameModel,
    Sampler,
)

MODELS = ["nn_model", "nt_model", "tn_model", "tt_model"]


def _who_wins(fits):
    """The Normal likelihood holds mu near 0, and the Normal prior holds it near 10."""
    return abs(fits.statistic("nt_model", "mu")) < 1 and abs(fits.statistic("tn_model", "mu") - 10) < 1


def _shape_of_tt(fits):
    """There is far more mass near 0, and near 10, than near 5."""
    low, middle, high = ((abs(fits.draws("tt_model", "mu") - at) < 1.5).mean() for at in [0, 5, 10])
    return min(low, high) > 3 * middle


rubric = Rubric(
    data="one_point",
    models=[Model(name, ["mu"], sampler=Sampler(method="quadrature")) for name in MODELS],
    checks=[
        *(SameModel(name) for name in MODELS),
        *(Quantity(name, "mu", statistics=("median",), points=0.5) for name in MODELS[:3]),
        # One quartile lies in each mode. The median lies between them, where it is barely determined.
        Quantity("tt_model", "mu", statistics=("q25", "q75"), within=0.75),
        Analysis(
            "tt_on_grid",
            [Between(-0.5, 0.5), Between(61, 101)],
            points=1.5,
            hint="Multiply the likelihood by the prior at each point, and divide by the sum of the products.",
        ),
        Conclusion(
            "who_wins",
            "When one of the two is Normal and the other is t, where does the posterior lie?",
            [
                "Near the centre of the t, because its heavy tails give it more weight.",
                "Near the centre of the Normal.",
                "Near the observation, whichever is which.",
                "Halfway between, because both have a scale of 1.",
            ],
            why="Being ten units out is all but impossible for a Normal, and merely surprising for a t. So "
            "the t gives way: a t prior yields to the data, and a t likelihood treats the observation "
            "as an outlier.",
            evidence=_who_wins,
        ),
        Conclusion(
            "shape_of_tt",
            "What does tt_model's posterior look like?",
            [
                "One peak at 5, like nn_model's but with heavier tails on both sides.",
                "One peak near 0, since the data outweigh a weak prior.",
                "Flat from 0 to 10.",
                "Two peaks, near 0 and near 10.",
            ],
            why="Either the observation is an outlier or the prior is far off, and the two stories are "
            "equally likely. A compromise at 5 would need both. A quadratic approximation finds one "
            "peak only, and a short chain may too.",
            evidence=_shape_of_tt,
        ),
    ],
    hints=[
        "Each model has two lines: a prior centred on 10, and a likelihood centred on mu.",
        "Pass pm.StudentT its arguments by name: `nu`, `mu` and `sigma`.",
        "scipy.stats.t.pdf takes `df` and `loc`, and either its value or its `loc` may be the whole grid.",
    ],
    plots=(PosteriorPlot("tt_model", "mu"), IntervalPlot(MODELS, ["mu"])),
)
