"""`grade build` and `grade verify` on a small course of their own."""

import json
import shutil
import subprocess
import sys

import pytest

SOLUTION = '''"""X1: A mean

Estimate it.
"""

import pymc as pm


def mean_model(data):
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("mu", 0, 5), 1, observed=data["y"])
    return model


def doubled(fit):
    return 2 * float(fit.posterior["mu"].mean())


reason = "b"
'''
RUBRIC = """from grader.rubric import *

rubric = Rubric(
    data="points",
    models=[Model("mean_model", ["mu"])],
    checks=[
        SameModel("mean_model"),
        Quantity("mean_model", "mu"),
        Analysis("doubled", [Fit("mean_model")], hidden=True),
        Conclusion("reason", "Why?", ["First", "Second"], why="A secret explanation."),
    ],
    hints=["Think."],
)
"""


def grade(folder, *arguments):
    run = subprocess.run(
        [sys.executable, "-m", "grader", *arguments], cwd=folder, capture_output=True, text=True
    )
    return run.returncode, run.stdout + run.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    files = {
        "course.toml": 'title = "Means"',
        "data/datasets.toml": '[points]\noutcome = "y"',
        "data/points.csv": "y\n1.2\n0.4\n2.2\n1.9\n",
        "solutions/x1_mean.py": SOLUTION,
        "solutions/rubrics/x1_mean.py": RUBRIC,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    code, output = grade(folder, "build")
    assert code == 0, output
    return folder


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_fit_is_the_exact_posterior(built):
    from grader.course.course import Course

    [fit] = Course.find(built).task("X1").fits.values()
    posterior, precision = fit.parameters["mu"], 4 + 1 / 25
    assert posterior.statistics["mean"][0] == pytest.approx(
        5.7 / precision, abs=4 * float(posterior.errors["mean"][0])
    )
    assert (posterior.ess >= 4000, posterior.r_hat <= 1.01, fit.divergences) == (True, True, 0)


def test_the_public_key_keeps_the_secrets(built):
    public = "".join(path.read_text() for path in (built / "key/public").rglob("*.json"))
    assert "secret explanation" not in public
    assert "doubled" not in json.loads((built / "key/public/sheets/X1.json").read_text())["cases"]
    assert json.loads((built / "key/public/X1.json").read_text())["answers"] == {}
    assert json.loads((built / "key/private/X1.json").read_text())["answers"] == {"reason": "b"}


def test_a_stale_key_is_refused_and_rebuilt_without_sampling_again(course):
    assert grade(course, "build") == (0, "The key is up to date.\n")
    edit(course / "solutions/x1_mean.py", "Estimate it.", "Estimate the mean.")
    code, output = grade(course, "verify")
    assert code == 2
    assert "solutions/x1_mean.py has changed since the key was built" in output
    code, output = grade(course, "build")
    assert (code, "sampling" in output) == (0, False)
    assert "Estimate the mean." in (course / "exercises/x1_mean.py").read_text()
    assert grade(course, "verify") == (0, "ok   X1 A mean\n1 of 1 exercises verified.\n")


def test_a_stale_key_is_named_as_the_cause_even_if_its_data_set_is_gone(course):
    edit(course / "solutions/rubrics/x1_mean.py", '"points"', '"dots"')
    edit(course / "data/datasets.toml", "[points]", "[dots]")
    for command in (["verify"], ["check", "X1"]):
        assert "has changed since the key was built" in grade(course, *command)[1]


def test_an_outcome_that_cannot_be_redrawn_is_refused(course):
    edit(course / "data/datasets.toml", 'outcome = "y"', 'outcome = "y"\ntrials = "n"')
    (course / "data/points.csv").write_text("y,n\n0,0\n0,0\n")
    code, output = grade(course, "build")
    assert (code, "y can take more than one value" in output) == (2, True), output


def test_changed_data_is_refused(course):
    edit(course / "data/points.csv", "1.2", "1.3")
    code, output = grade(course, "verify")
    assert (code, "not what the key was built from" in output) == (2, True)


def test_verify_finds_a_stub_that_earns_marks(course):
    edit(course / "exercises/x1_mean.py", "reason = None", 'reason = "b"')
    code, output = grade(course, "verify")
    assert (code, "is not blank" in output) == (1, True)


def test_a_key_of_a_later_format_says_so(course):
    edit(course / "key/public/index.json", '"format": 2', '"format": 3')
    assert "has format 3, and this grader reads 2" in grade(course, "list")[1]


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("rubrics/x1_mean.py", 'SameModel("mean_model")', 'SameModel("mean")', "names the model 'mean'"),
        (
            "rubrics/x1_mean.py",
            '"mean_model", "mu")',
            '"mean_model", "mu", points=-1)',
            "line 8: Quantity: points",
        ),
        ("rubrics/x1_mean.py", '"mu"', '"m"', "has no variable 'm'"),
        ("x1_mean.py", 'reason = "b"', 'reason = "z"', "must be the letter of one of its options"),
        (
            "x1_mean.py",
            'pm.Normal("mu", 0, 5), 1',
            'pm.Normal("mu", 0, 5), pm.HalfNormal("s")',
            "do not fix: s",
        ),
        (
            "x1_mean.py",
            'data["y"]',
            'data["z"]',
            "x1_mean.py, line 11: mean_model: The data has no column `z`",
        ),
        (
            "x1_mean.py",
            'Normal("mu", 0, 5)',
            'Exponential("mu", 9, default_transform=None)',
            "not good enough to grade by",
        ),
    ],
)
def test_a_slip_gets_its_file_and_cause(course, file, old, new, words):
    edit(course / "solutions" / file, old, new)
    code, output = grade(course, "build")
    assert (code, "x1_mean.py" in output, words in output) == (2, True, True), output
