from scipy.special import expit

from grader.rubric import (
    Analysis,
    Conclusion,
    Data,
    Fit,
    Mistake,
    Model,
    PosteriorPlot,
    Quantity,
    Rubric,
    SameModel,
    ShrinkagePlot,
    Waic,
    WaicPlot,
)


def label_minus_one(data):
    return data["district"].to_numpy() - 1


def shift_of_mean_log_odds(fixed_fit, multilevel_fit):
    fixed, multilevel = (expit(f.posterior["a"].mean(("chain", "draw"))) for f in (fixed_fit, multilevel_fit))
    return (multilevel - fixed).to_numpy()


def _largest_shift(fits):
    """District 3, with its two women, moves most."""
    return abs(fits.result("district_shift")).argmax() == 2


rubric = Rubric(
    data="bangladesh",
    models=[Model("fixed_model", ["a"]), Model("multilevel_model", ["a", "a_bar", "sigma_district"])],
    checks=[
        SameModel("fixed_model", points=1.5),
        SameModel("multilevel_model", points=2),
        Quantity("fixed_model", "a", points=0.5),
        Quantity("multilevel_model", "a_bar", points=0.5),
        Quantity("multilevel_model", "sigma_district", points=0.5),
        Waic("fixed_model", within=5, points=0.5),
        Waic("multilevel_model", within=5, points=0.5),
        Analysis(
            "district_index",
            [Data()],
            hint="Count the distinct labels, and compare that with the largest.",
            mistakes=(
                Mistake(
                    label_minus_one,
                    "Subtracting 1 leaves a gap, because one label between 1 and 61 is never used.",
                ),
            ),
        ),
        Analysis(
            "district_shift",
            [Fit("fixed_model"), Fit("multilevel_model")],
            points=1.5,
            hint="Average probabilities rather than log-odds, and keep the sign: multilevel minus fixed.",
            mistakes=(
                Mistake(
                    shift_of_mean_log_odds,
                    "You average the log-odds and then take the inverse logit. Turn each draw into a "
                    "probability first.",
                ),
            ),
        ),
        Conclusion(
            "label_as_index",
            "Suppose that you gave `a` one element per distinct label, and indexed it with district - 1. "
            "What would go wrong?",
            [
                "Nothing, since the labels already start from 1 and are in order.",
                "One label is unused, so the last district would fall off the end.",
                "Two districts have the same label, so they would be given one intercept.",
                "The largest districts would be counted more than once in the likelihood.",
            ],
            why="No woman comes from district 54, so 60 districts have labels up to 61. Position 53 would "
            "get no data, and district 61 would ask for position 60, which does not exist.",
            points=0.5,
        ),
        Conclusion(
            "largest_shift",
            "Where do the two models disagree most?",
            [
                "In the districts with the most women, where pooling has the most data to work with.",
                "In every district with a high rate of use, however many women were asked there.",
                "In small districts whose rate is close to that of the whole country.",
                "In small districts whose rate is far from the others'.",
            ],
            why="An estimate moves far when it is both uncertain and unusual. District 3 has two women, both "
            "users: the fixed model half believes them, and the multilevel model pulls the district most of "
            "the way back to the rest.",
            evidence=_largest_shift,
        ),
    ],
    hints=[
        "Compare data['district'].nunique() with data['district'].max().",
        "pd.factorize with sort=True, or np.unique with return_inverse=True, turns labels into positions.",
        "Indexing `a` with those positions gives one log-odds per woman. The rest is W1, with a Bernoulli "
        "likelihood.",
    ],
    plots=(
        ShrinkagePlot("multilevel_model", "a", "district"),
        PosteriorPlot("multilevel_model", "sigma_district"),
        WaicPlot(["fixed_model", "multilevel_model"]),
    ),
)
