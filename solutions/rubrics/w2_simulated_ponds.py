from grader.rubric import (
    Analysis,
    AnalysisPlot,
    Between,
    Conclusion,
    Data,
    Fit,
    Model,
    Quantity,
    Rng,
    Rubric,
    SameModel,
    ShrinkagePlot,
    Value,
)

DENSITY = [density for density in [5, 10, 25, 35] for _ in range(15)]


def _where_pooling_helps(fits):
    """Partial pooling gains on average, and most in the smallest ponds."""
    gain = fits.result("pooling_errors", "none") - fits.result("pooling_errors", "partial")
    return gain.mean() > 0 and gain.argmax() == 0


rubric = Rubric(
    data="ponds",
    models=[Model("partial_model", ["a", "a_bar", "sigma_pond"])],
    checks=[
        Analysis(
            "simulate_ponds",
            [Between(0.5, 2.0), Between(1.5, 2.5), Value(DENSITY), Rng()],
            own_work=True,
            points=1.5,
            hint="Every pond gets log-odds of its own, and its survivors are drawn with its own probability.",
        ),
        # Among ponds of mixed sizes, the spread of the sizes hides how the survivors were drawn.
        Analysis(
            "simulate_ponds",
            [Between(0.5, 1.0), Between(0.4, 0.7), Value([10] * 500), Rng()],
            own_work=True,
            title="simulate_ponds, for 500 ponds of one size",
            hint="Return a row for each element of `density`. Survivors are a Binomial draw, so they scatter "
            "around density * true_p.",
        ),
        SameModel("partial_model", points=2.5),
        Quantity("partial_model", "a_bar", points=0.75),
        Quantity("partial_model", "sigma_pond", points=0.75),
        Analysis(
            "pooling_errors",
            [Fit("partial_model"), Data()],
            points=2,
            hint="Complete pooling is one number for all ponds: a ratio of sums, rather than a mean of "
            "ratios.",
        ),
        Conclusion(
            "where_pooling_helps",
            "Over many such simulations, how does partial pooling compare with no pooling?",
            [
                "It is nearer the truth in every single pond.",
                "It is nearer on average, most of all in small ponds.",
                "It is nearer on average, most of all in large ponds, which have the most data to share.",
                "It is further on average, because shrinkage biases every estimate.",
            ],
            why="Shrinkage trades a little bias for less noise. That pays most where the raw proportion is "
            "noisiest, and makes little difference where a pond has data enough. It is a gain on "
            "average: a truly extreme pond can be shrunk too far.",
            points=1.5,
            evidence=_where_pooling_helps,
        ),
    ],
    hints=[
        "To simulate, read the model from the bottom up: log-odds, then probabilities, then survivors.",
        "rng.normal needs a `size` to give each pond its own draw. rng.binomial takes arrays for both "
        "arguments.",
        "Put the three estimates side by side in a data frame, subtract true_p from each, and group the "
        "absolute values by density.",
    ],
    plots=(
        AnalysisPlot(
            "pooling_errors", "Error by size of pond", "Tadpoles in the pond", "Mean absolute error"
        ),
        ShrinkagePlot("partial_model", "a", "pond"),
    ),
)
