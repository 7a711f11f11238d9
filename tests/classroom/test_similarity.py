import json
from pathlib import Path

import pytest

from grader.classroom.workers import LocalWorkers

OWN_WAY = """
def shrinkage_by_density(fit, data):
    # go through the tanks one by one, since I could not get groupby to work
    sums, counts = {10: 0.0, 25: 0.0, 35: 0.0}, {10: 0, 25: 0, 35: 0}
    stack = fit.posterior["a"].values.reshape(-1, len(data))
    for place in range(stack.shape[1]):
        odds = [2.718281828459045 ** value for value in stack[:, place]]
        guess = sum(value / (1 + value) for value in odds) / len(odds)
        crowd = int(data["density"].iloc[place])
        sums[crowd] += max(guess - data["propsurv"].iloc[place], data["propsurv"].iloc[place] - guess)
        counts[crowd] += 1
    return np.array([sums[crowd] / counts[crowd] for crowd in sorted(sums) if counts[crowd] > 0])
"""
RENAMED = OWN_WAY.replace("# go", "# walk").replace("sums", "t").replace("place", "i").replace("crowd", "d")


@pytest.fixture(autouse=True)
def without_running_anything(monkeypatch):
    """Similarity reads the text alone, so these classes are graded as if they had handed in nothing."""
    grade = LocalWorkers.grade

    def without_files(self, batch):
        return grade(self, batch._replace(exercises=[(task, []) for task, _ in batch.exercises]))

    monkeypatch.setattr(LocalWorkers, "grade", without_files)


def pairs(desk, endings):
    for number, ending in enumerate(endings):
        desk.write(f"class/s{number:02}/w1.py", desk.right + ending)
    return json.loads(desk.run("--json"))["findings"]["similar"]


def test_a_renamed_copy_stands_out_and_equal_right_answers_do_not(desk):
    (pair,) = pairs(desk, ["", OWN_WAY, "", RENAMED, "\n# done"])
    assert (pair["students"], pair["exercises"]) == (["s01", "s03"], ["W1"])
    assert "go through the tanks" in pair["excerpts"][0]
    assert "Tadpoles in tanks" not in pair["excerpts"][0]


def test_what_much_of_the_class_has_is_ordinary(desk):
    assert pairs(desk, [OWN_WAY, ""] * 6) == []


def test_what_is_highlighted_is_the_copied_text_however_far_down_it_lies(desk):
    padding = "".join(f"\nstep_{number} = {number}" for number in range(70))
    (pair,) = pairs(desk, ["", padding + OWN_WAY, "", RENAMED, ""])
    (text,) = pair["texts"]
    first, second = (
        "".join(run["text"] for line in side for run in line if run["shared"]) for side in text["sides"]
    )
    assert "guess = sum(value / (1 + value) for value in odds) / len(odds)" in first
    assert "t[d] += max(guess" in second
    assert "pm.Normal" not in first + second and "step_3" not in first


def test_a_copy_of_the_reference_solution_is_flagged_and_another_right_answer_is_not(desk):
    other = Path(__file__).parents[1] / "judging/other_styles/w1_tadpole_tanks.py"
    disguised = (
        desk.right.replace("as model", "as m  # mine").replace("return model", "return m").replace('"', "'")
    )
    for student, text in {"s01": desk.right, "s02": disguised, "s03": other.read_text()}.items():
        desk.write(f"class/{student}/w1.py", text)
    desk.run()
    flagged = [
        s for s in ("s01", "s02", "s03") if "copy of the reference solution" in str(desk.result(s)["flags"])
    ]
    assert flagged == ["s01", "s02"]
    assert desk.holds("s01") == [] and "copy of the reference" not in desk.page("s01")
