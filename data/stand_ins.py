"""Writes the simulated stand-ins for the two downloaded data sets: python data/stand_ins.py

They have the columns and the design of the real experiments. No row is a real observation.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def chimpanzees() -> pd.DataFrame:
    rng = np.random.default_rng(7)
    rows = product(range(1, 8), (0, 1), range(36))
    data = pd.DataFrame(rows, columns=["actor", "condition", "turn"])
    data["recipient"] = pd.Series(rng.integers(2, 9, len(data)), dtype="Int64").where(data["condition"] == 1)
    data["block"] = data["turn"] // 6 + 1
    data["trial"] = 2 * data["turn"] + 2 - data["condition"]
    data["prosoc_left"] = rng.permuted(np.tile([0, 1], (len(data) // 6, 3)), axis=1).ravel()

    actor = np.array([-0.4, 5.0, -0.7, -0.7, -0.4, 0.6, 2.1])
    treatment = np.array([-0.1, 0.4, -0.5, 0.3])
    log_odds = actor[data["actor"] - 1] + treatment[data["prosoc_left"] + 2 * data["condition"]]
    data["pulled_left"] = rng.binomial(1, expit(log_odds))
    data["chose_prosoc"] = (data["pulled_left"] == data["prosoc_left"]).astype(int)
    return data[
        ["actor", "recipient", "condition", "block", "trial", "prosoc_left", "chose_prosoc", "pulled_left"]
    ]


# By the start of a case's name: action, intention, contact, and the stories that are told that way.
CASES = {
    "cf": (0, 0, 1, "aqu bur rub"),
    "ci": (0, 1, 1, "box bur spe"),
    "fk": (1, 0, 0, "aqu boa box bur car spe swi"),
    "fl": (0, 0, 0, "boa car che sha swi"),
    "ik": (1, 1, 0, "box bur pon shi spe"),
    "il": (0, 1, 0, "box che pon sha shi swi"),
    "nf": (1, 0, 0, "rub"),
}
SCHOOLING = ["High School Graduate", "Some College", "Bachelor's Degree", "Master's Degree"]


def trolley(people: int = 60) -> pd.DataFrame:
    rng = np.random.default_rng(2)
    cases = pd.DataFrame(
        [(kind + story, *how, story) for kind, (*how, told) in CASES.items() for story in told.split()],
        columns=["case", "action", "intention", "contact", "story"],
    )
    persons = pd.DataFrame(
        {
            "id": [f"0;{number:03}" for number in range(1, people + 1)],
            "age": rng.integers(16, 70, people),
            "male": rng.integers(2, size=people),
            "edu": rng.choice(SCHOOLING, people),
            "leaning": rng.normal(0.8, 1.9, people),
        }
    )
    data = persons.merge(cases, how="cross")
    data["order"] = rng.permuted(np.tile(np.arange(1, len(cases) + 1), (people, 1)), axis=1).ravel()
    data["action2"] = data["action"] | data["contact"]

    story, stories = pd.factorize(data["story"], sort=True)
    phi = data.eval(
        "leaning - 0.8 * action - 0.9 * contact + (-0.4 - 0.55 * action - 1.4 * contact) * intention"
    )
    phi += rng.normal(0, 0.55, len(stories))[story]
    cutpoints = [-3.1, -2.1, -1.3, 0.3, 1.3, 2.7]
    data["response"] = 1 + np.searchsorted(cutpoints, rng.logistic(phi))
    about_the_person = ["id", "age", "male", "edu"]
    return data[
        ["case", "response", "order", *about_the_person, "action", "intention", "contact", "story", "action2"]
    ]


if __name__ == "__main__":
    for simulate in (chimpanzees, trolley):
        path = Path(__file__).with_name(f"{simulate.__name__}.csv")
        simulate().to_csv(path, index=False, lineterminator="\n")
