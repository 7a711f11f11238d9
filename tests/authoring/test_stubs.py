import pytest

from grader.authoring.stubs import stub_text
from grader.errors import UserError
from grader.rubric import Analysis, Conclusion, Model, Rubric, SameModel

RUBRIC = Rubric(
    data=None,
    models=[Model("build", ["a"])],
    checks=[
        SameModel("build"),
        Analysis("analyse", []),
        Conclusion("choice", "Which?", ["This one.", "That\none, " + "at length " * 30], why="SECRET"),
    ],
    hints=["SECRET"],
)
SOLUTION = '''"""X1: A title

The statement, with an é.
"""

import math  # stays
from _shared import SECRET_HELPER

SECRET_PRIOR = 1.5

# given
START = 3


def _helper():
    return "SECRET"


def build(
    data: dict[str, int] = {"a": 1},
) -> "Model":  # SECRET
    # SECRET
    """What to build: é."""  # SECRET
    return "SECRET"


def analyse(): return "SECRET"


choice = "b"  # SECRET
'''


def test_a_stub_holds_the_question_and_nothing_of_the_answer():
    stub = stub_text(SOLUTION, RUBRIC)
    assert "SECRET" not in stub
    assert "#   a) This one.\n#   b) That one," in stub
    names = {}
    exec(stub, names)
    assert names["__doc__"].startswith("X1: A title")
    assert (names["START"], names["choice"], names["build"].__doc__) == (3, None, "What to build: é.")
    assert "math" in names
    for answer in ["build", "analyse"]:
        with pytest.raises(NotImplementedError):
            names[answer]()


def test_an_answer_marked_as_given_is_still_emptied():
    solution = SOLUTION.replace("def analyse", "# given\ndef analyse").replace(
        "choice =", "# given\nchoice ="
    )
    assert "SECRET" not in stub_text(solution, RUBRIC)


def test_an_imported_answer_becomes_a_function_to_fill_in():
    solution = SOLUTION.replace('def analyse(): return "SECRET"', "from x0_earlier import analyse")
    names = {}
    exec(stub_text(solution, RUBRIC), names)
    assert "x0_earlier.py" in names["analyse"].__doc__


@pytest.mark.parametrize(
    ("solution", "message"),
    [(SOLUTION.replace("def analyse", "def analyze"), "asks for analyse"), ("x = 1", "statement")],
)
def test_an_incomplete_solution_is_refused(solution, message):
    with pytest.raises(UserError, match=message):
        stub_text(solution, RUBRIC)
