import ast
import json

import nbformat
import pytest
from nbclient import NotebookClient

from grader.authoring.latex import with_latex
from grader.course.course import Course
from grader.errors import UserError
from grader.notebook import check


def test_a_student_solves_a_notebook_in_a_real_kernel(tmp_path, grade, repository, right_w1, monkeypatch):
    grade("handout", tmp_path, "--only", "W1", "--notebooks", "--course", repository)
    monkeypatch.chdir(tmp_path / "exercises")
    notebook = nbformat.read("w1_tadpole_tanks.ipynb", as_version=4)
    nbformat.validate(notebook)
    answers = [ast.unparse(node) for node in ast.parse(right_w1).body[1:]]
    typed = [
        "def new_tanks(fit, rng:\n    return (",
        "%env EXAMPLE=1\n!echo hello",
        *(f"%%time\n{answer}" if "def single" in answer else answer for answer in answers),
        "def new_tanks(fit, rng):\n    return 1 / 0",
        'check("W1")',
        next(answer for answer in answers if "def new_tanks" in answer),
        'check("w1")',
        'check("Z9")',
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, typed)
    NotebookClient(notebook, allow_errors=True, timeout=300).execute()

    checks = [cell for cell in notebook.cells if cell.source.startswith("check(")]
    blank, slipped, right, unknown = (cell.outputs[-1] for cell in checks)
    assert blank.data["text/plain"].startswith("W1: 0 / 10")
    assert slipped.data["text/plain"].startswith("W1: 8 / 10")
    assert f"cell {checks[1].execution_count - 1}, line 2" in slipped.data["text/html"]
    assert right.data["text/plain"].startswith("W1: 9 / 10")
    assert unknown.traceback == ["The course has no exercise Z9. It has W1."]

    nbformat.write(notebook, "w1_tadpole_tanks.ipynb")
    assert json.loads(grade("check", "--json").stdout)["score"] == 9


def test_outside_a_notebook_check_points_to_the_command():
    with pytest.raises(UserError, match="grade check W1"):
        check("W1")


@pytest.mark.parametrize(
    ("line", "latex"),
    [
        ("a[j] ~ Normal(a_bar, 1.5)", r"{a}_{{j}}&\sim\operatorname{Normal}({\bar{a}},1.5)"),
        ("sigma_tank = b * x ** 2", r"{\sigma_{\mathrm{tank}}}&={b}\cdot{x}^{2}"),
        ("g_age[j] = 0", r"g_{\mathrm{age},\,{j}}&=0"),
        ("pulled_left[g[i]] = 1e-3", r"{\mathrm{pulled\_left}}_{{g}_{{i}}}&=1e-3"),
    ],
)
def test_maths_is_set_as_latex(line, latex):
    assert latex in with_latex(f"```model\n{line}\n```").replace(" ", "")


@pytest.mark.parametrize("line", ["a[j ~ Normal(0, 1)", "y ~ Normal(0, 1)  # 50% of $"])
def test_what_cannot_be_set_stays_as_written(line):
    assert with_latex(f"```model\n{line}\n```") == f"```model\n{line}\n```"


def test_every_statement_of_the_course_is_set(repository):
    course = Course.find(repository)
    assert [name for name in course.ids if "```model" in with_latex(course.exercise(name).statement)] == []
