"""Models of an instructor's own: bounds, a discrete variable, and priors that the student chooses."""

import numpy as np
import pytest
from marks import builder
from scipy import stats

from grader.authoring.build import build
from grader.course.course import Course
from grader.errors import UserError
from grader.judging.exercise import grade_exercise
from grader.submission.files import SourceFile

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=30).round(2)
Y = (1 + X + RANDOM.normal(size=30)).round(2)
COUNTS = RANDOM.poisson(np.repeat([6, 2], 15))
STATEMENT = "y[i] ~ Normal(mu[i], sigma)\nmu[i] = a + b * x[i]\na, b ~ Normal(0, 2)\nsigma ~ Uniform(0, 50)"


def line(sigma="pm.Uniform('sigma', 0, 50)", a="pm.Normal('a', 0, 2)", name="line_model", rows=""):
    return builder(
        name,
        f"a, b = {a}, pm.Normal('b', 0, 2)",
        f"sigma = {sigma}",
        f"pm.Normal('y', a + b * data.x.values{rows}, sigma, observed=data.y.values{rows})",
    )


def switch(point="pm.DiscreteUniform('point', 0, 29)", rate="pt.switch(np.arange(30) < point, early, late)"):
    return builder(
        "switch_model",
        f"point = {point}",
        "early, late = pm.Exponential('early', 0.2), pm.Exponential('late', 0.5)",
        f"pm.Poisson('count', {rate}, observed=data['count'])",
    )


def own_priors(width):
    return line("1", f"pm.Normal('a', 0, {width})", "own_model")


def write_course(folder, statement=STATEMENT):
    imports = "import numpy as np\nimport pymc as pm\nimport pytensor.tensor as pt\n\n"
    exercises = {
        "s1_line": (f"```model\n{statement}\n```", line(), "line", "['a', 'b', 'sigma']", "SameModel"),
        "s2_switch": ("Find the switch.", switch(), "counts", "['point', 'early', 'late']", "SameModel"),
        "s3_own": ("Choose priors.", own_priors(2), "line", "['a', 'b'], required=['b']", "PriorPredictive"),
    }
    files = {
        "course.toml": 'title = "Lines"\n',
        "data/datasets.toml": '[line]\noutcome = "y"\n[counts]\noutcome = "count"\n',
        "data/line.csv": "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True)),
        "data/counts.csv": "count\n" + "".join(f"{count}\n" for count in COUNTS),
    }
    for stem, (text, source, data, parameters, check) in exercises.items():
        name = source.removeprefix("def ").partition("(")[0]
        limits = ", low=-10, high=10" * (check == "PriorPredictive")
        files[f"solutions/{stem}.py"] = f'"""{stem[:2].upper()}: A model\n\n{text}\n"""\n\n{imports}{source}'
        files[f"solutions/rubrics/{stem}.py"] = (
            f"from grader.rubric import *\nrubric = Rubric(data='{data}', hints=['None.'],\n"
            f"models=[Model('{name}', {parameters})], checks=[{check}('{name}'{limits})])\n"
        )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Course.find(folder)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    build(write_course(folder), [], 1, lambda _: None)
    return Course.find(folder)


@pytest.mark.parametrize(
    ("prior", "written"),
    [
        ("pm.Uniform('sigma', 0, 49)", "Uniform(0, 49)"),
        ("pm.Uniform('sigma', 0, 100)", "Uniform(0, 100)"),
        ("pm.Uniform('sigma', 0, 1000)", "Uniform(0, 1000)"),
        ("pm.Uniform('sigma', 0.5, 50)", "Uniform(0.5, 50)"),
        ("pm.HalfFlat('sigma')", "HalfFlat"),
    ],
)
def test_another_bound_is_another_prior(course, examine_with, prior, written):
    found = examine_with(course.task("S1"), line(prior))
    assert (found.verdict, found.told) == ("differs", [("prior", "sigma", 4)])
    assert f"Uniform(0, 50). Yours is {written}." in found.text


def test_a_bound_may_come_from_a_scaled_variable(course, examine_with):
    assert examine_with(course.task("S1"), line("50 * pm.Beta('share', 1, 1)")).verdict == "same"


def test_a_line_that_could_not_be_compared_is_not_said_to_agree(course, examine_with):
    found = examine_with(course.task("S1"), line(rows="[:20]"))
    assert found.told == [("outcome", "y", 5)]
    assert [each.agrees for each in found.lines] == [False, None, True, True, True]


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (switch(rate="late + (early - late) * pt.le(np.arange(30) + 1, point)"), []),
        (switch("pm.Categorical('point', np.ones(30) / 30)"), []),
        (switch("pm.DiscreteUniform('point', 0, 20)"), [("prior", "point", 3)]),
    ],
    ids=["arithmetic", "categorical", "another range"],
)
def test_a_discrete_variable_is_summed_out(course, examine_with, source, told):
    found = examine_with(course.task("S2"), source)
    assert (found.verdict, found.told) == ("differs" if told else "same", told)


@pytest.mark.parametrize(("width", "outcome"), [(1, "passed"), (4, "passed"), (8, "failed"), (100, "failed")])
def test_the_share_of_prior_predictions_in_range_is_the_exact_one(course, class_sandbox, width, outcome):
    source = SourceFile(path="s3.py", text=f"import pymc as pm\n{own_priors(width)}")
    [check] = grade_exercise(course.task("S3"), [source], class_sandbox).checks
    exact = np.mean(2 * stats.norm.cdf(10 / np.sqrt(width**2 + 4 * X**2 + 1)) - 1)
    assert check.outcome == outcome
    assert float(check.value.removesuffix("%")) / 100 == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(
    ("old", "new"),
    [("Uniform(0, 50)", "Uniform(0, 20)"), ("Normal(0, 2)", "Cauchy(0, 2)"), ("mu[i] =", "log(mu[i]) =")],
)
def test_a_statement_that_is_not_the_solutions_model_is_refused(tmp_path, old, new):
    with pytest.raises(UserError, match="where the statement has") as refusal:
        build(write_course(tmp_path, STATEMENT.replace(old, new)), ["S1"], 1, lambda _: None)
    assert new in str(refusal.value)
