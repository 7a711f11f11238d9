"""A model as the grader reads it: its lines of maths, and how they differ from the statement's."""

from typing import Literal

from grader.records import Record
from grader.submission.files import Location

DifferenceKind = Literal[
    "prior", "shape", "missing", "extra", "outcome", "family", "argument", "link", "term", "index", "other"
]


class Difference(Record):
    """One way in which a model is not the statement's. Its kind, variable and message identify it."""

    kind: DifferenceKind
    variable: str  # the statement's parameter or outcome column; for `extra`, the student's name
    line: int | None = None  # in the student's file or cell
    message: str  # what was found, and what the statement has
    hint: str = ""
    location: Location | None = None  # the same line, with its file and cell


class MathsLine(Record):
    """One line of the student's model, beside the statement's."""

    found: str  # empty if the model lacks this line
    stated: str = ""  # empty if the line agrees, or if the statement has no such line
    agrees: bool | None  # None if the grader could not compare it
    note: str = ""  # such as "your sigma is sigma_tank"
    location: Location | None = None
