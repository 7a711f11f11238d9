"""Grades a whole class into an output folder, carrying on from whatever that folder holds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.assignment import current_assignment
from grader.classroom.exports import read_export
from grader.classroom.intake import read_class
from grader.classroom.planning import HandIn, Plan, Planner
from grader.classroom.publishing import ClassOutcome, Publisher
from grader.classroom.scheduling import Scheduler
from grader.classroom.workers import Conditions
from grader.course.course import Course
from grader.effort import FitMode
from grader.errors import UserError
from grader.platforms.base import Gradebook
from grader.platforms.gradebook import complete
from grader.reports.terminal import progress
from grader.results.roster import Person, name_list
from grader.results.store import OutFolder, load, save
from grader.results.stored import Assignment


@dataclass(frozen=True)
class RunOptions:
    only: list[str] = field(default_factory=list)
    fit: FitMode = "auto"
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
        people = [Person.model_validate(each, from_attributes=True) for each in download.submissions]
        if gradebook := export or load(out.gradebook, Gradebook):
            people = [complete(gradebook, person) for person in people]
        hand_ins = map(HandIn.read, people, download.submissions)  # lazily: a class may not fit in memory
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
            for plan in scheduler.run(_plans(hand_ins, planner, publisher, advance), planner.record):
                publisher.write_student(plan.marks, plan.inputs_digest)
                advance()
        return publisher.write_class()


def _plans(
    hand_ins: Iterable[HandIn], planner: Planner, publisher: Publisher, skip: Callable[[], None]
) -> Iterator[Plan]:
    for hand_in in hand_ins:
        student = hand_in.person.student
        if publisher.is_current(student, planner.inputs_digest(hand_in)):
            skip()
        else:
            yield planner.plan(hand_in, publisher.stored_marks(student))


def _refuse_overlap(submissions: Path, out: OutFolder) -> None:
    if out.path.resolve().is_relative_to(submissions.resolve()):
        raise UserError(
            f"--out {out.path} lies in the submissions, where it would be graded. Choose another."
        )
    if any(submissions.resolve().is_relative_to(own.resolve()) for own in (out.students, out.reports)):
        raise UserError(f"{submissions} lies where --out {out.path} keeps its results. Choose another --out.")
