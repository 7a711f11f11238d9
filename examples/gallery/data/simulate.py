"""Writes the gallery's data sets, all of them simulated. Run it as `python simulate.py`."""

import tomllib
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.special import expit, softmax

Table = dict[str, np.ndarray]
COUNTIES = np.array(list("DAGCHBFE"))
SOIL = np.array([0.9, -1.2, 0.3, 1.5, -0.4, -0.8, 0.1, -1.6])


def heights(random: RandomState) -> Table:
    weight = random.normal(60, 8, 30)
    return {"weight": weight, "height": random.normal(165 + 0.9 * (weight - 60), 5)}


def curve(random: RandomState) -> Table:
    x = np.sort(random.uniform(-2, 2, 30))
    return {"x": x, "y": random.normal(1 + 0.5 * x - 0.5 * x**2, 0.5)}


def regression(random: RandomState) -> Table:
    x, kind = random.normal(size=36), random.permutation(36) % 3
    z = random.normal(0.5 * x, 1)
    y = 0.5 * (kind - 1) + 0.7 * x - 0.4 * z + 0.6 * random.standard_t(5, 36)
    return {"kind": np.array(["oak", "ash", "elm"])[kind], "x": x, "z": z, "y": y}


def doses(random: RandomState) -> Table:
    dose, n = np.linspace(-2, 2, 16), random.randint(8, 20, 16)
    return {"dose": dose, "n": n, "dead": random.binomial(n, expit(random.normal(0.3 + dose, 0.5)))}


def counts(random: RandomState) -> Table:
    x, days = random.normal(size=30), random.randint(1, 8, 30)
    return {"x": x, "days": days, "y": random.poisson(days * np.exp(0.2 + 0.4 * x))}


def choices(random: RandomState) -> Table:
    x = random.normal(size=45)
    chances = softmax(np.column_stack([0.8 + x, 0.3 - 0.5 * x, 0 * x]), axis=1)
    return {"x": x, "y": np.array([random.choice(3, p=p) for p in chances])}


def waits(random: RandomState) -> Table:
    x = random.normal(size=30)
    return {"x": x, "time": random.exponential(np.exp(0.7 - 0.5 * x)).clip(0.01, 3)}


def catches(random: RandomState) -> Table:
    x = random.normal(size=40)
    return {"x": x, "y": random.binomial(1, 0.7, 40) * random.poisson(np.exp(1.2 + 0.4 * x))}


def ratings(random: RandomState) -> Table:
    x = random.normal(size=40)
    return {"x": x, "y": np.digitize(random.logistic(0.8 * x), [-1, 0, 1.2])}


def schooling(random: RandomState) -> Table:
    level = random.permutation(32) % 4
    return {"level": level, "y": random.normal(2 * np.array([0, 0.5, 0.6, 1])[level], 0.6)}


def counties(random: RandomState) -> Table:
    return {"county": COUNTIES, "soil": SOIL}


def houses(random: RandomState) -> Table:
    county, a = random.permutation(40) % 8, random.normal(1 + 0.7 * SOIL, 0.9)
    return {"county": COUNTIES[county], "y": random.normal(a[county], 0.4)}


def cafes(random: RandomState) -> Table:
    cafe, afternoon = np.repeat(random.permutation(8), 6), np.arange(48) % 2
    a, b = random.multivariate_normal([4, -1], [[1.5, -0.6], [-0.6, 1]], 8).T
    wait = random.normal(a[cafe] + b[cafe] * afternoon, 0.3)
    return {"cafe": np.array(list("ABCDEFGH"))[cafe], "afternoon": afternoon, "wait": wait}


def wages(random: RandomState) -> Table:
    q, unseen = random.normal(size=(2, 30))
    e = random.normal(q + 0.6 * unseen, 0.6)
    return {"q": q, "e": e, "w": random.normal(0.3 * e + 0.6 * unseen, 0.6)}


def coast(random: RandomState) -> Table:
    x = np.sort(random.uniform(0, 8, 10))
    return {"x": x, "y": random.poisson(np.exp(2 + 0.7 * np.sin(x)))}


def transect(random: RandomState) -> Table:
    x = np.sort(random.uniform(0, 6, 14))
    return {"x": x, "y": random.normal(np.sin(1.3 * x), 0.3)}


def surveys(random: RandomState) -> Table:
    x, se = random.normal(size=14), random.uniform(0.1, 0.5, 14)
    return {"x": x, "se": se, "y": random.normal(random.normal(0.6 * x, 0.9), se)}


def gaps_in_x(random: RandomState) -> Table:
    x = random.normal(0.3, 1, 24)
    return {"x": np.where(np.arange(24) % 6 == 2, np.nan, x), "y": random.normal(1 + 0.8 * x, 0.6)}


def gaps_in_y(random: RandomState) -> Table:
    x = random.normal(size=24)
    return {"x": x, "y": np.where(np.arange(24) % 6 == 2, np.nan, random.normal(1 + 0.8 * x, 0.6))}


def sites(random: RandomState) -> Table:
    visits = random.randint(3, 8, 24)
    return {"visits": visits, "y": random.binomial(visits, 0.5 * random.binomial(1, 0.6, 24))}


def logs(random: RandomState) -> Table:
    girth = random.uniform(0.6, 2, 24)
    return {"girth": girth, "weight": random.lognormal(np.log(2 * girth**2.7), 0.25)}


def census(random: RandomState) -> Table:
    sizes = [10.0]
    for _ in range(16):
        sizes.append(sizes[-1] * np.exp(0.45 * (1 - sizes[-1] / 100)))
    return {"year": np.arange(1, 17), "count": random.lognormal(np.log(sizes[1:]), 0.15)}


def recruits(random: RandomState) -> Table:
    x = random.normal(size=45)
    y = random.normal(0.6 + 0.8 * x, 0.8)
    return {"x": x[y > 0.01], "y": y[y > 0.01]}


def cover(random: RandomState) -> Table:
    x = random.normal(size=30)
    mean = expit(0.6 * x - 0.4)
    return {"x": x, "y": random.beta(12 * mean, 12 * (1 - mean))}


def lifetimes(random: RandomState) -> Table:
    x = random.normal(size=30)
    return {"x": x, "time": np.exp(1 + 0.5 * x) * random.weibull(1.8, 30)}


def clusters(random: RandomState) -> Table:
    state = np.cumsum(random.binomial(1, 0.25, 24)) % 2
    return {"y": random.normal(4 * state - 2, 0.8)}


def accidents(random: RandomState) -> Table:
    t = np.arange(20)
    return {"t": t, "y": random.poisson(np.where(t < 8, 6, 1.5))}


def series(random: RandomState) -> Table:
    errors, y = random.normal(size=30), np.zeros(30)
    for t in range(30):
        y[t] = errors[t] + (0.5 * y[t - 1] + 0.3 * errors[t - 1] if t else 0)
    return {"y": y}


def returns(random: RandomState) -> Table:
    variance, y = 1.0, np.zeros(30)
    for t in range(30):
        y[t] = random.normal(0, variance**0.5)
        variance = 0.3 + 0.35 * y[t] ** 2 + 0.45 * variance
    return {"y": y}


def quiz(random: RandomState) -> Table:
    person, item = np.divmod(np.arange(60), 5)
    chance = expit(random.normal(size=12)[person] - np.linspace(-1.5, 1.5, 5)[item])
    return {"person": person, "item": item, "correct": random.binomial(1, chance)}


if __name__ == "__main__":
    folder = Path(__file__).parent
    for name in tomllib.loads((folder / "datasets.toml").read_text(encoding="utf-8")):
        table = globals()[name](RandomState(zlib.crc32(name.encode())))
        pd.DataFrame(table).round(3).to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
