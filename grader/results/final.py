"""From stored automatic marks to a student's final result: points, then overrides, then the late policy."""

from dataclasses import dataclass
from datetime import datetime

from grader.errors import UserError
from grader.results.exercise import CheckResult, ExerciseResult, Status
from grader.results.lateness import apply_late_policy
from grader.results.overrides import LATE, Override, apply_override
from grader.results.stored import Assignment, StudentMarks, Terms
from grader.results.student import StudentResult
from grader.results.totals import student_result


@dataclass
class Final:
    result: StudentResult
    misfits: list[str]  # overrides that could not be applied


def final_result(
    marks: StudentMarks, assignment: Assignment, overrides: list[Override], due: datetime | None
) -> Final:
    person, settings = marks.person, assignment.settings
    result = student_result(
        person.student, [_shown(marks, terms) for terms in assignment.exercises], settings
    )
    flags = [f"The submission was refused: {marks.problem}"] if marks.problem else []
    if marks.work.get(LATE) in marks.versions[:-1]:
        flags.append(
            "This download holds work that a later run had replaced, and the marks have gone back with it. "
            "If the later work should count, grade its download again."
        )
    misfits, days_late = [], None
    # An override of a whole exercise comes after those of its checks, and so has the last word.
    for override in sorted(overrides, key=lambda override: not override.check):
        stale = marks.seen_work.get(override.signature) != _beneath(override, marks, due)
        if override.exercise == LATE:
            days_late = override.score
            if stale:
                flags.append(
                    "The submission or its deadline has changed since its lateness was set by hand. "
                    "That still counts: override `late` again, with the days past the present deadline."
                )
        elif any(terms.id == override.exercise for terms in assignment.exercises):
            try:
                result = apply_override(result, override, stale=stale)
            except UserError as error:
                misfits.append(str(error))
    if not result.adjustments and all(exercise.status == "missing" for exercise in result.exercises):
        flags.append(
            "No answer to any exercise was found, so the mark is 0. The report lists the files that came."
        )
    flags += [f"An override was not applied: {misfit}" for misfit in misfits]
    result = result.model_copy(
        update={
            "name": person.name,
            "submitted": person.submitted,
            "files": marks.files,
            "notes": marks.notes,
            "flags": flags,
        }
    )
    return Final(apply_late_policy(result, person, settings, due, days_late), misfits)


def note_seen_work(marks: StudentMarks, overrides: list[Override], due: datetime | None) -> None:
    """Ties each override that is new to the work as it now stands."""
    marks.seen_work = {
        override.signature: marks.seen_work.get(override.signature, _beneath(override, marks, due))
        for override in overrides
        if override.exercise in marks.work
    }


def _beneath(override: Override, marks: StudentMarks, due: datetime | None) -> str:
    """What an override rests on. Days late are counted from a deadline, which an extension can move."""
    work = marks.work.get(override.exercise, "")
    return f"{work} {due}" if override.exercise == LATE else work


def unmarked(terms: Terms, status: Status, message: str) -> ExerciseResult:
    """An exercise whose marks are all pending: neither awarded nor lost."""
    whole = CheckResult(
        name="the whole exercise",
        kind="unmarked",
        outcome="pending",
        passed=False,
        score=0,
        max_score=terms.max_score,
        message=message,
    )
    return ExerciseResult(
        id=terms.id,
        title=terms.title,
        status=status,
        score=0,
        max_score=terms.max_score,
        message=message,
        checks=[whole],
    )


def _shown(marks: StudentMarks, terms: Terms) -> ExerciseResult:
    stored = marks.exercises.get(terms.id)
    if marks.problem:
        return unmarked(terms, "error", f"The submission could not be read. {marks.problem}")
    if stored is None:
        return unmarked(
            terms, "grader_fault", "Not graded yet: no run has had this student and this exercise."
        )
    if stored.terms.stand_in != terms.stand_in:
        data = "simulated stand-in" if stored.terms.stand_in else "real"
        return unmarked(
            terms, "grader_fault", f"Graded on {data} data, unlike the class. It needs a regrade."
        )
    flags = list(stored.result.flags)
    if stored.work != marks.work.get(terms.id):
        flags.append("The work has changed since it was graded. Run again, with this exercise included.")
    if stored.terms.fingerprint != terms.fingerprint:
        flags.append("Graded before the exercise's rubric, solution or data last changed.")
    return stored.result.model_copy(update={"flags": flags})
