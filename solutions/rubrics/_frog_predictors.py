"""The open frog models that M1, M2 and L3 share, with the other codings that students often choose."""

import pandas as pd
import pymc as pm

from grader.rubric import Model, Structure, Variant

TANKS = ["a", "a_bar", "sigma_tank"]
TREATMENTS = ["pred", "size"]


def _model(data: pd.DataFrame, slopes: dict[str, pd.Series], indices: dict[str, pd.Series]) -> pm.Model:
    with pm.Model(coords={"tank": range(len(data))}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        z = pm.Normal("z", 0, 1, dims="tank")
        log_odds = pm.Deterministic("a", a_bar + z * sigma_tank, dims="tank")
        for name, applies in slopes.items():
            log_odds += pm.Normal(name, 0, 1.5) * applies.to_numpy(dtype=float)
        for name, labels in indices.items():
            index, levels = pd.factorize(labels, sort=True)
            log_odds += pm.Normal(name, 0, 1.5, shape=len(levels))[index]
        pm.Binomial("surv", n=data["density"], logit_p=log_odds, observed=data["surv"], dims="tank")
    return model


def pred_by_index(data: pd.DataFrame) -> pm.Model:
    return _model(data, {}, {"b_pred": data["pred"]})


def size_by_index(data: pd.DataFrame) -> pm.Model:
    return _model(data, {}, {"b_size": data["size"]})


def both_by_index(data: pd.DataFrame) -> pm.Model:
    return _model(data, {}, {"b_pred": data["pred"], "b_size": data["size"]})


def cells_by_index(data: pd.DataFrame) -> pm.Model:
    return _model(data, {}, {"b_cell": data["pred"] + data["size"]})


def size_as_big(data: pd.DataFrame) -> pm.Model:
    return _model(data, {"b_size": data["size"] == "big"}, {})


def both_as_big(data: pd.DataFrame) -> pm.Model:
    return _model(data, {"b_pred": data["pred"] == "pred", "b_size": data["size"] == "big"}, {})


def interaction_as_big(data: pd.DataFrame) -> pm.Model:
    pred, big = data["pred"] == "pred", data["size"] == "big"
    return _model(data, {"b_pred": pred, "b_size": big, "b_both": pred & big}, {})


def _open(name: str, effects: list[str], *variants: Variant) -> Model:
    return Model(name, [*TANKS, *effects], required=("sigma_tank",), variants=variants)


def no_predictor(name: str) -> Model:
    return _open(name, [])


def predation(name: str) -> Model:
    return _open(name, ["b_pred"], Variant(pred_by_index, [*TANKS, "b_pred"], "an index for predation"))


def size(name: str) -> Model:
    return _open(
        name,
        ["b_size"],
        Variant(size_by_index, [*TANKS, "b_size"], "an index for size"),
        Variant(size_as_big, [*TANKS, "b_size"], "an indicator of big tadpoles"),
    )


def additive(name: str) -> Model:
    effects = ["b_pred", "b_size"]
    return _open(
        name,
        effects,
        Variant(both_by_index, [*TANKS, *effects], "an index for each predictor"),
        Variant(both_as_big, [*TANKS, *effects], "indicators of predators and of big tadpoles"),
    )


def interaction(name: str) -> Model:
    effects = ["b_pred", "b_size", "b_both"]
    return _open(
        name,
        effects,
        Variant(cells_by_index, [*TANKS, "b_cell"], "an index for the four combinations"),
        Variant(interaction_as_big, [*TANKS, *effects], "indicators of predators and of big tadpoles"),
    )


FIVE_MODELS = [
    no_predictor("tank_model"),
    predation("pred_model"),
    size("size_model"),
    additive("both_model"),
    interaction("interaction_model"),
]
FIVE_NAMES = [model.name for model in FIVE_MODELS]


def five_structures(points: float, tank_points: float) -> list[Structure]:
    return [
        Structure("tank_model", [], TREATMENTS, points=tank_points),
        Structure("pred_model", ["pred"], TREATMENTS, points=points),
        Structure("size_model", ["size"], TREATMENTS, points=points),
        Structure("both_model", TREATMENTS, TREATMENTS, points=points),
        Structure("interaction_model", TREATMENTS, TREATMENTS, interaction=True, points=points),
    ]
