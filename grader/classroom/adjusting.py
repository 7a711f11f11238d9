"""Adds one override to a graded class, and brings the outputs up to date without grading."""

from pathlib import Path

from grader.classroom.publishing import Publisher
from grader.errors import UserError
from grader.reports.summary import StudentSummary
from grader.results.final import final_result
from grader.results.overrides import LATE, apply_override
from grader.results.store import OutFolder, load
from grader.results.stored import Assignment


def add_override(
    folder: Path, label: str, exercise: str, check: str, score: str, comment: str
) -> StudentSummary:
    out = OutFolder(folder)
    ungraded = UserError(f"{folder} holds no graded class. Give the --out of a `grade run`.")
    if not out.assignment.exists():
        raise ungraded
    with out.held():
        assignment = load(out.assignment, Assignment)
        if assignment is None:
            raise ungraded
        publisher = Publisher(out, assignment)
        override = publisher.sheet.parse("The override", label, exercise, check, score, comment)
        marks = publisher.stored_marks(override.student)
        if marks is None or override.exercise not in (LATE, *(terms.id for terms in assignment.exercises)):
            raise UserError(f"{folder} has no marks of {override.student} for {override.exercise}.")
        if override.exercise != LATE:  # refuses one that does not fit, before anything is written
            apply_override(final_result(marks, assignment, [], None).result, override, stale=False)

        publisher.sheet.put(override)
        publisher.sheet.save()
        publisher.overrides = publisher.sheet.by_student()
        marks.seen_work.pop(
            override.signature, None
        )  # giving it again says that the instructor has looked again
        publisher.write_student(marks)
        return next(
            summary for summary in publisher.write_class().students if summary.student == override.student
        )
