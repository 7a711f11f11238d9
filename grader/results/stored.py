"""What a class run keeps, so that the next one grades only what changed."""

from grader.course.course import Course
from grader.course.settings import Settings
from grader.records import Record
from grader.results.exercise import ExerciseResult
from grader.results.roster import Person
from grader.results.student import FileNote


class Terms(Record):
    """An exercise as the course stood at the latest run."""

    id: str
    title: str
    max_score: float
    fingerprint: str
    stand_in: bool
    sampling_seconds: float


def current_terms(course: Course, exercise_id: str, known: Terms | None = None) -> Terms:
    fingerprint = course.fingerprint(exercise_id)
    if known and known.fingerprint == fingerprint:
        return known
    exercise = course.exercise(exercise_id, private=True)
    rubric = exercise.rubric
    return Terms(
        id=exercise_id,
        title=exercise.title,
        max_score=rubric.points,
        fingerprint=fingerprint,
        stand_in=any(dataset.stand_in for dataset in course.datasets(exercise_id)),
        sampling_seconds=rubric.sampling_seconds,
    )


class Assignment(Record):
    """With the students' marks and the overrides, this is all that the outputs are made from."""

    settings: Settings
    course_ids: list[str]
    exercises: list[Terms]
    notes: list[str] = []


class Passage(Record):
    """The student's own lines of an answer, and their fingerprints."""

    text: str
    prints: dict[str, list[int]]  # by the view of the text that they were taken from


class ExerciseMarks(Record):
    basis: str  # a digest of everything that the result depends on
    work: str  # a digest of the text that was graded
    terms: Terms
    result: ExerciseResult
    passage: Passage | None = None


class StudentMarks(Record):
    """The automatic marks, before points, overrides and the late policy."""

    person: Person
    problem: str = ""  # why the submission was refused
    notes: list[str] = []
    files: list[FileNote] = []
    work: dict[str, str] = {}  # by exercise, a digest of the text in the latest download
    exercises: dict[str, ExerciseMarks] = {}
    versions: list[str] = []  # a digest of each version of the submission, in the order first seen
    seen_work: dict[str, str] = {}  # by an override's signature, the work that the instructor saw
