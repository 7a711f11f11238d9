from scipy.special import expit

from grader.rubric import (
    Analysis,
    Conclusion,
    Data,
    Fit,
    Mistake,
    Model,
    Quantity,
    Rubric,
    SameModel,
    ShrinkagePlot,
)


def mean_of_log_odds(fit, data):
    estimate = expit(fit.posterior["a"].mean(("chain", "draw"))).to_numpy()
    return (data["propsurv"] - estimate).abs().mean()


def _which_shrinks_more(fits):
    """The narrow prior holds the estimates nearer to 0."""
    narrow, wide = (abs(fits.statistic(name, "a")).mean() for name in ["narrow_model", "wide_model"])
    return narrow < wide


rubric = Rubric(
    data="reedfrogs",
    models=[Model("narrow_model", ["a"]), Model("wide_model", ["a"])],
    checks=[
        SameModel("narrow_model", points=2),
        SameModel("wide_model", points=2),
        Quantity("narrow_model", "a"),
        Quantity("wide_model", "a"),
        Analysis(
            "mean_shrinkage",
            [Fit("narrow_model"), Data()],
            points=2,
            hint="Average each tank's probabilities over every chain and draw, and take absolute values "
            "before the last average.",
            mistakes=(
                Mistake(
                    mean_of_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        Conclusion(
            "which_shrinks_more",
            "Which prior shrinks the estimates more, and why?",
            [
                "The wide one, because it lets the estimates move further.",
                "The narrow one, because it doubts extreme log-odds more.",
                "Neither, because the two priors have the same mean.",
                "Neither, because there is no shrinkage without a multilevel model.",
            ],
            why="Normal(0, 1) puts little weight beyond log-odds of 2, so it takes more data to move an "
            "estimate out there. Any prior shrinks towards its centre. What a multilevel model adds is "
            "that it learns the centre and the width from the data.",
            points=2,
            evidence=_which_shrinks_more,
        ),
    ],
    hints=[
        "Build each model inside `with pm.Model() as model:`, and return it without sampling.",
        "`a` is one Normal variable with 48 elements, one for each row. Give it a shape or dims.",
        "pm.Binomial takes the number of tadpoles as `n`, log-odds as `logit_p`, and the survivors as "
        "`observed`.",
    ],
    plots=(ShrinkagePlot("narrow_model", "a", "tank"), ShrinkagePlot("wide_model", "a", "tank")),
)
