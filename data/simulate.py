"""Writes the simulated data sets, whose truth is known. Run it from anywhere: python data/simulate.py"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def effects(rng: np.random.Generator, count: int, sd: float) -> np.ndarray:
    """Normal draws with mean 0 and exactly this sd, so that even a few clusters show the truth."""
    draws = rng.normal(size=count)
    return sd * (draws - draws.mean()) / draws.std()


def grouped(
    rng: np.random.Generator, sizes: tuple[int, int], a_bar: float, sigma_group: float, b: float
) -> tuple[pd.DataFrame, np.ndarray]:
    """Twenty groups of unequal size in shuffled rows, and the linear predictor of each row."""
    group = rng.permutation(np.repeat(np.arange(20), rng.integers(*sizes, size=20)))
    x = rng.normal(size=len(group)).round(2)
    a = a_bar + effects(rng, 20, sigma_group)
    return pd.DataFrame({"x": x, "group": group + 1}), a[group] + b * x


def binary_groups() -> pd.DataFrame:
    rng = np.random.default_rng(2)
    data, predictor = grouped(rng, (10, 50), a_bar=-0.5, sigma_group=1, b=0.7)
    data.insert(0, "y", rng.binomial(1, expit(predictor)))
    return data


def normal_groups() -> pd.DataFrame:
    rng = np.random.default_rng(3)
    data, predictor = grouped(rng, (3, 20), a_bar=4, sigma_group=1.5, b=0.8)
    data.insert(0, "y", rng.normal(predictor, 2).round(2))
    return data


def count_groups() -> pd.DataFrame:
    rng = np.random.default_rng(4)
    data, predictor = grouped(rng, (3, 15), a_bar=2.8, sigma_group=0.4, b=0.3)
    data.insert(0, "y", rng.poisson(np.exp(predictor)))
    return data


def count_blocks() -> pd.DataFrame:
    rng = np.random.default_rng(5)
    data, predictor = grouped(rng, (3, 15), a_bar=2.8, sigma_group=0.4, b=0.3)
    block = rng.integers(10, size=len(data))
    data.insert(0, "y", rng.poisson(np.exp(predictor + effects(rng, 10, 0.2)[block])))
    return data.assign(block=block + 1)


def ponds() -> pd.DataFrame:
    rng = np.random.default_rng(57)  # chosen so that the errors of pooling are typical of many runs
    density = np.repeat([5, 10, 25, 35], 15)
    true_p = expit(1.5 + effects(rng, 60, 1.5)).round(4)
    surv = rng.binomial(density, true_p)
    return pd.DataFrame({"pond": np.arange(1, 61), "density": density, "surv": surv, "true_p": true_p})


AGE = {"20-29": 0.5, "30-39": 0.4, "40-49": 0.1, "50-59": -0.1, "60-69": -0.4, "70-79": -0.5}
DECADE = {1970: -0.5, 1980: -0.3, 1990: 0.0, 2000: 0.3, 2010: 0.5}
# By level: the effect on the log-odds, the share of the population, and the relative chance of being asked.
EDUCATION = pd.DataFrame(
    [(-1.0, 0.20, 1), (-0.5, 0.35, 1), (0.0, 0.20, 2), (0.5, 0.17, 5), (1.0, 0.08, 9)],
    index=["1-primary", "2-secondary", "3-vocational", "4-bachelor", "5-postgraduate"],
    columns=["effect", "share", "reach"],
)


def census() -> pd.DataFrame:
    rng = np.random.default_rng(7)
    states = pd.DataFrame(
        {"effect": effects(rng, 20, 0.4), "people": rng.lognormal(12, 0.7, size=20)},
        index=[f"S{number:02}" for number in range(1, 21)],
    )
    levels = {"age": AGE, "decade": DECADE, "educ": EDUCATION.index, "state": states.index}
    cells = pd.MultiIndex.from_product(map(list, levels.values()), names=list(levels)).to_frame(index=False)
    age_at_wedding = cells["age"].str[:2].astype(int) + 5 - (2015 - cells["decade"])
    cells = cells[age_at_wedding.between(20, 55)].reset_index(drop=True)
    people = cells["state"].map(states["people"]) * cells["educ"].map(EDUCATION["share"]) / 17
    log_odds = (
        -1.2
        + cells["age"].map(AGE)
        + cells["decade"].map(DECADE)
        + cells["educ"].map(EDUCATION["effect"])
        + cells["state"].map(states["effect"])
    )
    return cells.assign(count=rng.poisson(people), true_p=expit(log_odds).round(4))


def survey() -> pd.DataFrame:
    rng = np.random.default_rng(8)
    cells = census()
    chance = cells["count"] * cells["educ"].map(EDUCATION["reach"])
    asked = cells.iloc[rng.choice(len(cells), size=1500, p=chance / chance.sum())]
    return asked.assign(kept_name=rng.binomial(1, asked["true_p"]))[["kept_name", *cells.columns[:4]]]


def one_point() -> pd.DataFrame:
    return pd.DataFrame({"y": [0.0]})


SIMULATIONS = [binary_groups, normal_groups, count_groups, count_blocks, ponds, census, survey, one_point]

if __name__ == "__main__":
    for simulate in SIMULATIONS:
        path = Path(__file__).with_name(f"{simulate.__name__}.csv")
        simulate().to_csv(path, index=False, lineterminator="\n")
