from grader.rubric import (
    Analysis,
    Conclusion,
    Fit,
    IntervalPlot,
    Mistake,
    Model,
    Quantity,
    Rubric,
    SameModel,
    Waic,
)
from rubrics.h2_trolley_people import PERSON, SAMPLER, SLOPES


def share_of_sigmas(fit):
    people, stories = fit.posterior["sigma_id"], fit.posterior["sigma_story"]
    return float((people / (people + stories)).mean())


def _people_or_stories(fits):
    """Stories clearly vary, and people vary at least twice as much."""
    people, stories = (fits.statistic("story_model", name) for name in ["sigma_id", "sigma_story"])
    return people > 2 * stories and fits.statistic("story_model", "sigma_story", "q5.5") > 0.2


rubric = Rubric(
    data="trolley",
    models=[Model("story_model", [*PERSON, "g", "sigma_story"], sampler=SAMPLER)],
    checks=[
        SameModel("story_model", points=4),
        Quantity("story_model", "sigma_id"),
        Quantity("story_model", "sigma_story", statistics=("median",)),
        Quantity("story_model", "b_ic", points=0.5),
        Waic("story_model", within=20, points=0.5),
        Analysis(
            "person_share",
            [Fit("story_model")],
            points=1.5,
            hint="Square the sigmas, and form the share in each draw before you average.",
            mistakes=(
                Mistake(
                    share_of_sigmas, "The sigmas are standard deviations. A variance is the square of one."
                ),
            ),
        ),
        Conclusion(
            "people_or_stories",
            "How do the two kinds of cluster compare?",
            [
                "Stories vary more, since each is rated far more often than any person gives a rating.",
                "People vary, and the stories do not: sigma_story piles up against zero.",
                "Both vary, and people vary much more: sigma_id is by far the larger of the two.",
                "The two sigmas cannot be compared, since there are many more people than stories.",
            ],
            why="Both sigmas are on the same log-odds scale, and the people's is about three times the "
            "stories'. Having few stories makes sigma_story less certain, but it is clearly above zero: on "
            "the real data, adding stories improves WAIC by nearly 500.",
            points=1.5,
            evidence=_people_or_stories,
        ),
    ],
    hints=[
        "Start from H2's person_model. Stories need an index of their own.",
        "The stories' effects are added to phi just as the people's are, but their prior has mean 0: a_bar "
        "is there already.",
    ],
    plots=(IntervalPlot(["story_model"], ["sigma_id", "sigma_story"]), IntervalPlot(["story_model"], SLOPES)),
    seconds=30,
    sampling_seconds=1800,
)
