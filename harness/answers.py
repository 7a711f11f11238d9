"""Makes a whole answer to an exercise from a few functions, and says what is truly wrong with one."""

from dataclasses import dataclass

from grader.course.course import Course
from grader.submission.files import SourceFile

IMPORTS = "import numpy as np\nimport pandas as pd\nimport pymc as pm\nimport pytensor.tensor as pt\n"


@dataclass(frozen=True)
class TrueDifference:
    """A mistake that an answer is known to have, against which the grader's diagnosis is scored."""

    descriptions: frozenset[tuple[str, str]]  # pairs of a kind and a variable; any one of them tells it
    lines: frozenset[int]  # of the answer's source; empty if any line will do
    required: bool


def answer_files(course: Course, exercise_id: str, sources: list[str]) -> list[SourceFile]:
    """Gives the solution, with these functions in place of its own, and the solutions that it imports."""
    files = [
        SourceFile(path=name, text=(course.solutions / name).read_text(encoding="utf-8"))
        for name in course.exercise(exercise_id).sources
        if "/" not in name
    ]
    own = next(file for file in files if file.path == f"{course.exercise(exercise_id).stem}.py")
    own.text = "\n\n".join([own.text, IMPORTS, *sources])
    return files
