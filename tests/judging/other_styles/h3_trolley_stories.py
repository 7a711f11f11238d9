"""H3: a synthetic submission in another style."""

import numpy as np
import pymc as pm


def story_model(data):
    person = data["id"].astype("category").cat
    story = data["story"].astype("category").cat
    A, C, intent = (data[column].to_numpy() for column in ["action", "contact", "intention"])
    with pm.Model(coords={"person": person.categories, "story": story.categories}) as model:
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal("b_" + s, 0, 0.5) for s in ["a", "c", "i", "ia", "ic"])
        κ = pm.Normal(
            "cutpoints",
            0,
            1.5,
            shape=6,
            transform=pm.distributions.transforms.ordered,
            initval=[-2, -1, 0, 1, 2, 2.5],
        )
        a = pm.Normal("a", pm.Normal("a_bar", 0, 1), pm.Exponential("sigma_id", 1), dims="person")
        g = pm.Deterministic(
            "g", pm.Normal("z", dims="story") * pm.Exponential("sigma_story", 1), dims="story"
        )
        φ = (
            a[person.codes.values]
            + g[story.codes.values]
            + b_a * A
            + b_c * C
            + (b_i + b_ia * A + b_ic * C) * intent
        )
        # The seven probabilities, as differences between cumulative ones.
        below = pm.math.sigmoid(κ - φ[:, None])
        edges = pm.math.concatenate([np.zeros((len(data), 1)), below, np.ones((len(data), 1))], axis=1)
        pm.Categorical("R", edges[:, 1:] - edges[:, :-1], observed=data["response"] - 1)
    return model


def person_share(fit):
    ratio = fit.posterior["sigma_story"] / fit.posterior["sigma_id"]
    return (1 / (1 + ratio**2)).mean().values


people_or_stories = "c"
