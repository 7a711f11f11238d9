"""H4: a synthetic submission in another style."""

import pymc as pm


def build(data, *clusters):
    index = {
        "pred": data["pred"].map({"no": 0, "pred": 1}).to_numpy(int),
        "size": data["size"].map({"big": 0, "small": 1}).to_numpy(int),
    }
    index["cell"] = 2 * index["pred"] + index["size"]
    with pm.Model() as model:
        eta = pm.Normal("a", pm.Normal("a_bar", 0, 1.5), pm.Exponential("sigma_tank", 1), shape=len(data))
        for c in clusters:
            g = pm.Normal("g_" + c, 0, pm.Exponential("sigma_" + c, 1), shape=len(set(index[c])))
            eta = eta + g.take(index[c])
        pm.Binomial("surv", data["density"], logit_p=eta, observed=data["surv"])
    return model


def pred_model(data):
    return build(data, "pred")


def size_model(data):
    return build(data, "size")


def both_model(data):
    return build(data, "size", "pred")


def interaction_model(data):
    return build(data, "cell", "size", "pred")


which_to_prefer = "a"
why_hard_to_sample = "c"
