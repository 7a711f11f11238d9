"""Grades a whole class into an output folder, carrying on from whatever that folder holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from grader.classroom.assignment import current_assignment
from grader.classroom.planning import Plan, Planner, Reading, person_of
from grader.classroom.publishing import ClassOutcome, Publisher
from grader.classroom.scheduling import Scheduler
from grader.classroom.workers import Conditions
from grader.course.course import Course
from grader.errors import UserError
from grader.outputs.gradebook import Gradebook
from grader.outputs.gradebook_files import read_export
from grader.outputs.terminal import progress
from grader.results.roster import name_list
from grader.results.store import OutFolder, load, save
from grader.results.stored import Assignment
from grader.submission.intake import Submission, read_class


@dataclass(frozen=True)
class RunOptions:
    only: list[str] = field(default_factory=list)
    fit: Literal["auto", "always"] = "auto"
    jobs: int | None = None
    trust_code: bool = False
    scheduler: str | None = None
    gradebook: Path | None = None
    gradebook_column: str | None = None


def run_class(course: Course, submissions: Path, folder: Path, options: RunOptions) -> ClassOutcome:
    out = OutFolder(folder)
    _refuse_overlap(submissions, out)
    selected = course.select(options.only)
    export = options.gradebook and read_export(
        options.gradebook, options.gradebook_column, course.settings.title
    )
    download = read_class(submissions)
    hidden = [path.resolve() for path in (*course.secrets, submissions, folder)]
    conditions = Conditions(confined=not options.trust_code, hidden=hidden, fit=options.fit)

    with out.held():
        earlier = load(out.assignment, Assignment)
        assignment = current_assignment(course, options.only, earlier)
        people = [person_of(submission) for submission in download.submissions]
        if gradebook := export or load(out.gradebook, Gradebook):
            people = [gradebook.complete(person) for person in people]
        works = [
            replace(submission, **dict(person))
            for submission, person in zip(download.submissions, people, strict=True)
        ]
        publisher = Publisher(out, assignment, people)
        assignment.notes = list(download.notes)
        if absent := sorted({*publisher.students} - {person.student for person in people}):
            assignment.notes.append(f"Not in this download, so their marks are kept: {name_list(absent)}.")
        if assignment != earlier:
            save(out.assignment, assignment)
        if export:
            save(out.gradebook, export)

        planner = Planner(course, assignment, selected, options.fit)
        with (
            Scheduler(course, conditions, options.jobs, options.scheduler) as scheduler,
            progress(len(people), "Grading") as advance,
        ):
            for plan in scheduler.run(_plans(works, planner, publisher, advance), planner.record):
                publisher.write_student(plan.marks, plan.inputs)
                advance()
        return publisher.write_class()


def _plans(
    submissions: Sequence[Submission], planner: Planner, publisher: Publisher, skip: Callable[[], None]
) -> Iterator[Plan]:
    for submission in submissions:
        reading = Reading.of(submission)
        if publisher.is_current(submission.student, planner.inputs(reading)):
            skip()
        else:
            yield planner.plan(reading, publisher.stored_marks(submission.student))


def _refuse_overlap(submissions: Path, out: OutFolder) -> None:
    if out.path.resolve().is_relative_to(submissions.resolve()):
        raise UserError(
            f"--out {out.path} lies in the submissions, where it would be graded. Choose another."
        )
    if any(submissions.resolve().is_relative_to(own.resolve()) for own in (out.students, out.reports)):
        raise UserError(f"{submissions} lies where --out {out.path} keeps its results. Choose another --out.")
