"""Code that does not run gets its own file and line, and costs only the functions that it touches."""

import pytest
from marks import lost, model, tanks

from grader.judging.exercise import grade_exercise
from harness.answers import answer_files

BROKEN = {
    "syntax": ("x = (1 +* 2)", "SyntaxError"),
    "exception": ("data['Surv']", "no column `Surv`"),
    "endless loop": ("while True: pass", "was stopped after"),
    "exit": ("raise SystemExit", "exit()"),
    "input": ("input()", "input()"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed Python"),
    "old spelling": ("pm.Normal.dist(0, sd=1)", "sigma"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_names_the_line_and_spares_the_rest(grade_with, builtin_course, kind):
    line, words = BROKEN[kind]
    source = f"def single_model(data):\n    {line}\n"
    result = grade_with("W1", source, seconds=1)
    broken = model(result, "single_model")
    assert (result.status, broken.verdict) == ("graded", "error")
    assert words in f"{broken.message} {broken.hint}"
    [file] = answer_files(builtin_course, "W1", [source])
    assert (broken.location.file, file.text.splitlines()[broken.location.line - 1].strip()) == (
        file.path,
        line,
    )
    assert lost(result) == [
        "single_model is the stated model",
        "single_model: mean of a",
        "single_model: WAIC",
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def single_model(data):\n    pass", "returns nothing"),
        ("def single_model(data):\n    return data", "returns a DataFrame"),
        ("single_model = 3", "must be a function"),
        ("def new_tanks(fit, rng):\n    return object()", "where numbers were asked for"),
        ("def new_tanks(fit, rng):\n    return np.zeros((3, 5))", "returns shape (3, 5)"),
        ("def new_tanks(fit, rng):\n    return 'many'", "should be numbers"),
        ("which_tanks_shrink = 'a or c'", "one letter"),
    ],
)
def test_a_wrong_kind_of_answer(grade_with, source, words):
    failed = next(check for check in grade_with("W1", source).checks if not check.passed)
    assert words in failed.message
    assert failed.location.file == "w1_tadpole_tanks.py"


def test_a_slip_in_a_density_of_ones_own_is_an_error(grade_with):
    likelihood = "pm.CustomDist('y', a, logp=lambda value, a: undefined, observed=data.surv)"
    broken = model(grade_with("W1", tanks(likelihood=likelihood)))
    assert (broken.verdict, "`undefined` is not defined" in broken.message) == ("error", True)


def test_a_sandbox_that_fails_before_any_student_code_costs_nothing(
    builtin_course, class_task, class_sandbox
):
    task = class_task("W1").model_copy(deep=True)
    task.datasets[0].name = "no/such/folder"
    result = grade_exercise(task, answer_files(builtin_course, "W1", []), class_sandbox)
    assert (result.status, result.marks("pending")) == ("grader_fault", result.max_score)
