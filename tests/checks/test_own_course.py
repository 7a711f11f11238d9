"""Checks that the built-in course does not use, in one small course with simulated data."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from grader.authoring.build import build
from grader.authoring.class_tasks import class_tasks
from grader.authoring.evidence import contradictions
from grader.authoring.notebook_stubs import notebook_stub
from grader.authoring.sources import read_exercises
from grader.authoring.verify import verify
from grader.checks.written import MAX_PNG_BYTES
from grader.course.course import Course
from grader.judging.exercise import grade_exercise
from grader.reports.html import student_report
from grader.results.student import StudentResult
from grader.rubric import Conclusion, Quantity, Rubric
from grader.sandbox.messages import MAX_PROSE
from grader.submission.files import SourceFile

X, NOISE = np.random.default_rng(0).normal(size=(2, 120)).round(2)
Y = (0.8 * X + NOISE).round(2)
SOLUTION = '''"""S1: A line"""

import arviz as az
import matplotlib.pyplot as plt
import pymc as pm


def flat_model(data):
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("a", 0, 1), 1, observed=data["y"])
    return model


def line_model(data):
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("b", 0, 1) * data["x"].to_numpy(), 1, observed=data["y"])
    return model


def worst_row(fit):
    assert len(az.loo(fit, pointwise=True).pareto_k) == 120
    return float(fit.log_likelihood["y"].mean(("chain", "draw")).min() + fit.posterior["b"].mean())


def picture(fit, data):
    plt.scatter(data["x"], data["y"])


meaning = "The slope is positive."
sign = "a"
'''
RUBRIC = """
from grader.rubric import *

rubric = Rubric(
    data="line",
    models=[Model("flat_model", ["a"]), Model("line_model", ["b"])],
    checks=[
        Loo("line_model", within=2),
        LooOrder(["flat_model", "line_model"]),
        Analysis("worst_row", [Fit("line_model", log_likelihood=True)]),
        Written("meaning", "What does b mean?", guide="SECRET: a change in y."),
        Written("picture", "Plot the data.", guide="SECRET: axes.", figure=True,
                arguments=[Fit("line_model"), Data()]),
        Conclusion("sign", "Which sign?", ["+", "-"], why=".",
                   evidence=lambda f: f.statistic("line_model", "b") > 0),
    ],
    hints=["None."],
)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    files = {
        "course.toml": 'title = "Lines"\n',
        "data/datasets.toml": '[line]\noutcome = "y"\n',
        "data/line.csv": "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True)),
        "solutions/s1_line.py": SOLUTION,
        "solutions/rubrics/s1_line.py": RUBRIC,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    build(Course.find(folder), [], 1, lambda _: None)
    return Course.find(folder)


@pytest.fixture(scope="module")
def grade(course, class_sandbox):
    private = class_tasks(course, ["S1"], 1)["S1"]

    def grade(source="", public=False):
        files = [SourceFile(path="s1.py", text=f"{SOLUTION}\n{source}\n")]
        result = grade_exercise(course.task("S1") if public else private, files, class_sandbox)
        assert result.status == "graded", result.flags
        return {check.id: check for check in result.checks} | {"whole": result}

    return grade


def test_the_course_verifies(course):
    assert [problems for _, problems in verify(course, ["S1"], "auto", 1)] == [[]]


def test_loo_is_that_of_refitting_without_each_row(grade):
    precision = 1 + (X**2).sum() - X**2
    mean = ((X * Y).sum() - X * Y) / precision
    exact = -2 * stats.norm.logpdf(Y, mean * X, np.sqrt(1 + X**2 / precision)).sum()
    marks = grade()
    assert float(marks["loo:line_model:row"].value) == pytest.approx(exact, abs=0.3)
    assert marks["loo:line_model:row"].message == "In line_model, no Pareto k is above 0.7."
    assert marks["loo_order:flat_model:line_model:row"].target == "line_model < flat_model"
    assert marks["analysis:worst_row"].passed


def test_a_sampled_model_is_marked_by_its_own_loo(grade):
    model = SOLUTION[SOLUTION.index("def line_model") : SOLUTION.index("def worst_row")]
    near, far = (grade(model.replace('"b", 0, 1', prior)) for prior in ('"b", 0, 2', '"b", -1, 0.1'))
    for name in ("loo:line_model:row", "loo_order:flat_model:line_model:row"):
        assert (near[name].fit, near[name].outcome, far[name].outcome) == ("sampled", "passed", "failed")


@pytest.mark.parametrize(("public", "outcome"), [(False, "pending"), (True, "deferred")])
def test_written_answers_wait_for_a_person_and_travel_in_the_result(grade, public, outcome):
    marks = grade('meaning = """\n    <b>One</b> unit.\n    Two.\n"""', public)
    prose, figure = marks["written:meaning"], marks["written:picture"]
    assert (prose.outcome, figure.outcome, prose.written.text) == (outcome, outcome, "<b>One</b> unit.\nTwo.")
    assert Image.open(io.BytesIO(base64.b64decode(figure.written.png))).size == (768, 576)
    page = student_report(StudentResult(student="s01", score=0, max_score=6, exercises=[marks["whole"]]))
    assert "&lt;b&gt;One" in page
    assert figure.written.png in page
    assert "SECRET" not in marks["whole"].model_dump_json()


def test_an_empty_answer_is_zero(grade):
    marks = grade('meaning = " \\n"\ndef picture(fit, data):\n    return plt.subplots()')
    assert [marks[f"written:{name}"].outcome for name in ("meaning", "picture")] == ["failed", "failed"]


def test_huge_answers_are_bounded(grade):
    noise = "plt.figure(figsize=(60, 60)).figimage(__import__('numpy').random.rand(900, 900, 3))"
    marks = grade(f'meaning = "word " * 10**5\ndef picture(fit, data):\n    {noise}')
    assert len(marks["written:meaning"].written.text) == MAX_PROSE
    assert 0 < len(base64.b64decode(marks["written:picture"].written.png)) <= MAX_PNG_BYTES


def test_stubs_have_a_place_for_each_answer_and_only_the_private_key_has_the_guide(course):
    stub = course.stub_path("S1").read_text()
    assert "# Plot the data.\n" in stub
    assert 'meaning = r"""\n\n"""' in stub
    assert "# What does b mean?" in notebook_stub(stub, "S1")
    assert "positive" not in stub
    holders = [path for path in course.folder.glob("key/**/*.json") if "SECRET" in path.read_text()]
    assert holders == [course.private_key / "S1.json"]


def test_a_conclusion_that_the_fits_contradict_is_reported(course):
    exercise = read_exercises(course.solutions)["S1"]
    wrong = Conclusion(
        "sign", "?", ["+", "-"], why="", evidence=lambda f: f.gap("line_model", "flat_model")[0] > 0
    )
    exercise.rubric = replace(exercise.rubric, checks=[wrong])
    assert list(contradictions(course, exercise)) == ["The fits do not bear out the answer to sign."]


def test_the_built_in_conclusions_hold_on_real_and_stand_in_data(builtin_course):
    exercises = read_exercises(builtin_course.solutions).values()
    assert [found for exercise in exercises for found in contradictions(builtin_course, exercise)] == []


def test_ids_ignore_wording_and_points_and_are_unique():
    checks = [Quantity("m", "a"), Quantity("m", "a", title="Again", points=3), Quantity("m", "b", id="mine")]
    rubric = Rubric(None, [], checks, ["Hint."])
    assert [check.id for check in rubric.checks] == ["quantity:m:a:mean", "quantity:m:a:mean:2", "mine"]
