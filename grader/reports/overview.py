"""Works out the figures and lists of the class page."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from grader.reports.summary import Concern, ConcernKind, ExerciseSummary, MistakeLine, StudentSummary
from grader.reports.wording import number
from grader.results.roster import name_key, unaccented
from grader.results.totals import apportioned, hundredths

BANDS = 10


@dataclass
class HardCheck:
    exercise: str
    name: str
    failed: int
    graded: int  # students whose work on the exercise ran


@dataclass
class SharedMistake:
    exercise: str
    label: str
    students: list[StudentSummary]


@dataclass
class SharedConcern:
    concern: Concern
    students: list[StudentSummary]


@dataclass
class ExerciseColumn:
    id: str
    max_score: float
    mean: float


def median_score(students: Sequence[StudentSummary]) -> float:
    return statistics.median(student.score for student in students)


def distribution(students: Sequence[StudentSummary]) -> list[int]:
    """Counts how many students fall in each tenth of the marks. Full marks count in the last."""
    shares = (student.score / student.max_score if student.max_score else 0 for student in students)
    counts = Counter(min(max(int(round(share * BANDS, 6)), 0), BANDS - 1) for share in shares)
    return [counts[band] for band in range(BANDS)]


def exercise_columns(students: Sequence[StudentSummary]) -> list[ExerciseColumn]:
    by_id = defaultdict(list)
    for student in students:
        for exercise in student.exercises:
            by_id[exercise.id].append(exercise)
    means = [statistics.fmean(mark.score for mark in marks) for marks in by_id.values()]
    shown = apportioned(means, hundredths(sum(means)))
    return [
        ExerciseColumn(name, marks[0].max_score, mean)
        for (name, marks), mean in zip(by_id.items(), shown, strict=True)
    ]


def mean_penalty(students: Sequence[StudentSummary]) -> float:
    return hundredths(statistics.fmean(student.late_penalty for student in students))


def hardest_checks(students: Sequence[StudentSummary]) -> list[HardCheck]:
    """Lists the checks by the share of students who failed them.

    Work that is missing or did not run fails every check alike, so it is left out.
    """
    graded = [mark for student in students for mark in student.exercises if mark.status == "graded"]
    attempts = Counter(mark.id for mark in graded)
    failures = Counter((mark.id, name) for mark in graded for name in mark.failed)
    unrun = Counter((mark.id, name) for mark in graded for name in mark.unrun)
    checks = [HardCheck(*key, failed, attempts[key[0]] - unrun[key]) for key, failed in failures.items()]
    return sorted(checks, key=lambda check: (-check.failed / check.graded, -check.failed))


def commonest_mistakes(students: Sequence[StudentSummary]) -> list[SharedMistake]:
    return _shared(students, lambda exercise: exercise.mistakes)


def commonest_errors(students: Sequence[StudentSummary]) -> list[SharedMistake]:
    """Lists why answers did not run. Those say nothing of what the class has understood."""
    return _shared(students, lambda exercise: exercise.errors)


def _shared(
    students: Sequence[StudentSummary], labels: Callable[[ExerciseSummary], list[str]]
) -> list[SharedMistake]:
    makers = defaultdict(list)
    for student in students:
        for exercise in student.exercises:
            for label in labels(exercise):
                makers[exercise.id, label].append(student)
    mistakes = [SharedMistake(exercise, label, who) for (exercise, label), who in makers.items()]
    return sorted(mistakes, key=lambda mistake: -len(mistake.students))


def shared_concerns(students: Sequence[StudentSummary]) -> list[SharedConcern]:
    """Lists the most urgent first. One fault that strikes a whole class is listed once."""
    shared: dict[tuple[str, str, str], SharedConcern] = {}
    for student in students:
        for concern in student.concerns:
            key = (concern.kind, concern.exercise, concern.text)
            shared.setdefault(key, SharedConcern(concern, [])).students.append(student)
    return sorted(shared.values(), key=lambda entry: get_args(ConcernKind).index(entry.concern.kind))


def names(students: Sequence[StudentSummary]) -> dict[str, str]:
    """Gives what to call each student. Namesakes have their id added."""
    counts = Counter(name_key(unaccented(student.name or student.student)) for student in students)

    def name(student: StudentSummary) -> str:
        if student.name in ("", student.student):
            return student.student
        shared = counts[name_key(unaccented(student.name))] > 1
        return f"{student.name} ({student.student})" if shared else student.name

    return {student.student: name(student) for student in students}


def mistake_lines(mistake: SharedMistake) -> list[tuple[str, MistakeLine | None]]:
    """Lists each student who made a mistake, with their line if it is known."""
    return [
        (student.student, exercise.lines.get(mistake.label))
        for student in mistake.students
        for exercise in student.exercises
        if exercise.id == mistake.exercise
    ]


def cells(student: StudentSummary, columns: Sequence[ExerciseColumn]) -> list[tuple[str, str]]:
    """Gives a row of the table of marks: each cell's tone, and its text with the page's signs."""
    by_id = {exercise.id: _cell(exercise) for exercise in student.exercises}
    return [by_id.get(column.id, ("", "")) for column in columns]


def _cell(exercise: ExerciseSummary) -> tuple[str, str]:
    score = number(exercise.score)
    if exercise.pending:
        return "pending", f"{score}?"
    if exercise.overridden:
        return "deferred", f"{score}*"
    if exercise.status == "missing":
        return "neutral", "\N{EN DASH}"
    if exercise.unrun:
        return "failed", f"{score}!"
    return "", score
