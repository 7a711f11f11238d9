"""One student's results, as `results.json` holds them, and the class's."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from grader.records import Record
from grader.results.exercise import ExerciseResult, HoldReason


class FileNote(Record):
    path: str
    graded: bool
    note: str  # the exercises that it answered, or why it was not graded


class Adjustment(Record):
    """A decision by staff, as the report shows it. The exercise and check named already hold its score."""

    exercise: str
    check: str | None = None
    score: float
    automatic_score: float
    comment: str
    stale: bool = False  # the work beneath it has changed since
    author: str = ""
    time: datetime | None = None


class Hold(Record):
    """Something that keeps a student's mark from being settled."""

    reason: HoldReason
    exercise: str = ""  # what a decision that settles it is about: an exercise's id, `late` or `draft`
    checks: list[str] = []  # the ids of the pending checks, if it is about some
    marks: float = 0  # how many are in doubt
    message: str
    step: str  # the one thing to do, for staff


class StudentResult(Record):
    format: Literal[1] = 1
    student: str  # unique in the class, and the name of the student's folder
    name: str = ""
    course: str = ""
    score: float  # after overrides and the late penalty
    max_score: float
    pending: float = 0  # the marks in doubt
    holds: list[Hold] = []  # the mark may leave Tadpole only if there is none
    exercises: list[ExerciseResult]
    files: list[FileNote] = []
    notes: list[str] = []  # such as which attempt was graded
    submitted: datetime | None = None
    late_penalty: float = 0
    late_note: str = ""
    adjustments: list[Adjustment] = []
    flags: list[str] = []  # for the instructor alone
    # False only where the key had no conclusion's answer, so that no mark can give one away. Never stored.
    had_answers: bool = Field(default=True, exclude=True)


class TextRun(Record):
    text: str
    shared: bool


class SharedText(Record):
    """Two students' answers to one exercise, as lines in which the unusual text that both have is marked."""

    exercise: str
    share: float  # of the smaller one's unusual text
    sides: tuple[list[list[TextRun]], list[list[TextRun]]]


class SimilarPair(Record):
    students: tuple[str, str]
    exercises: list[str]
    share: float  # of the smaller one's unusual text
    excerpts: tuple[str, str]  # from the exercise that shows it most clearly, as plain text
    texts: list[SharedText] = []


class DecisionNote(Record):
    """A line of the history of decisions, as the class page shows it."""

    student: str
    time: datetime
    author: str
    text: str
    comment: str


class ClassFindings(Record):
    """What the class page shows beyond the students' own results."""

    course: str
    similar: list[SimilarPair] = []
    history: list[DecisionNote] = []  # the latest first
    notes: list[str] = []  # such as files that belong to nobody, and unmatched gradebook rows
