"""Sets a submission beside its stored marks, to find the exercises that need grading."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.classroom.fingerprints import Fingerprinter
from grader.classroom.intake import Submission
from grader.course.course import Course
from grader.effort import FitMode
from grader.errors import UserError
from grader.records import digest
from grader.results.exercise import ExerciseResult
from grader.results.file_notes import file_notes
from grader.results.final import unmarked
from grader.results.overrides import LATE
from grader.results.roster import Person
from grader.results.stored import Assignment, ExerciseMarks, StudentMarks, Terms
from grader.submission.files import SourceFile
from grader.submission.locate import Located, locate
from grader.submission.reading import Work
from grader.versions import marking_version


@dataclass
class HandIn:
    """A submission with its files read, or the reason why they were not."""

    person: Person
    notes: list[str]
    work: Work
    problem: str = ""

    @classmethod
    def read(cls, person: Person, submission: Submission) -> "HandIn":
        try:
            work = Work() if submission.problem else submission.read()
        except UserError as error:
            return cls(person, submission.notes, Work(), str(error))
        return cls(person, submission.notes, work, submission.problem or "")


@dataclass
class Job:
    terms: Terms
    basis: str
    text: str


@dataclass
class Plan:
    marks: StudentMarks
    files: list[SourceFile]
    inputs_digest: str
    jobs: list[Job] = field(default_factory=list)


class Planner:
    def __init__(self, course: Course, assignment: Assignment, selected: list[str], fit: FitMode) -> None:
        self._course = course
        self._catalogue = course.catalogue
        self._assignment = assignment
        self._conditions = {
            terms.id: digest(terms.fingerprint, fit, marking_version())
            for terms in assignment.exercises
            if terms.id in selected
        }
        self._fingerprinters: dict[str, Fingerprinter] = {}

    def inputs_digest(self, hand_in: HandIn) -> str:
        """Equal for two runs only if the second has nothing to do. It parses no code, so it is quick."""
        work = hand_in.work
        about = repr((hand_in.person, hand_in.notes, hand_in.problem, work.skipped, self._conditions))
        return digest(about, *(file.model_dump_json() for file in work.files))

    def plan(self, hand_in: HandIn, earlier: StudentMarks | None) -> Plan:
        person, files = hand_in.person, hand_in.work.files
        found, faults = self._locate(files)
        notes = [*hand_in.notes, *(located.note for located in found.values() if located)]
        uses = [(name, file.path) for name, located in found.items() for file in _files_of(located)]
        marks = StudentMarks(
            person=person,
            problem=hand_in.problem,
            notes=list(dict.fromkeys(filter(None, notes))),
            files=file_notes(hand_in.work, uses, list_all=True),
            work={name: _text_digest(_files_of(located)) for name, located in found.items()},
            exercises=earlier.exercises if earlier else {},
            seen_work=earlier.seen_work if earlier else {},
        )
        marks.work |= dict.fromkeys(faults, _text_digest(files))  # the answer could be in any of them
        marks.work[LATE] = digest(_text_digest(files), str(person.submitted))
        marks.versions = list(dict.fromkeys([*(earlier.versions if earlier else []), marks.work[LATE]]))
        plan = Plan(marks, files, self.inputs_digest(hand_in))
        for terms in self._assignment.exercises:
            if hand_in.problem or terms.id not in self._conditions:
                continue
            if terms.id in faults:
                self.record(plan, Job(terms, basis="", text=""), faults[terms.id])
                continue
            used = _files_of(found[terms.id])
            basis = digest(
                self._conditions[terms.id], *(f.model_dump_json(exclude={"modified"}) for f in used)
            )
            stored = marks.exercises.get(terms.id)
            if stored is None or stored.basis != basis or stored.result.status == "grader_fault":
                plan.jobs.append(Job(terms, basis, used[0].text if used else ""))
        return plan

    def _locate(self, files: list[SourceFile]) -> tuple[dict[str, Located | None], dict[str, ExerciseResult]]:
        """Each exercise's answer, and a pending result for each one whose search failed."""
        found, faults = {}, {}
        for terms in self._assignment.exercises:
            try:
                found[terms.id] = locate(files, terms.id, self._catalogue)
            except Exception as error:  # whatever one student's files do to the parser, the class goes on
                message = f"The grader failed while looking for the answer ({type(error).__name__})."
                faults[terms.id] = unmarked(terms, "grader_fault", message)
        return found, faults

    def record(self, plan: Plan, job: Job, result: ExerciseResult) -> None:
        name = job.terms.id
        plan.marks.exercises[name] = ExerciseMarks(
            basis=job.basis,
            work=plan.marks.work[name],
            terms=job.terms,
            result=result,
            passage=self._fingerprinter(name).passage(job.text) if job.text else None,
        )

    def _fingerprinter(self, exercise_id: str) -> Fingerprinter:
        if exercise_id not in self._fingerprinters:
            stub = self._course.stub_path(exercise_id)
            paths = (stub, self._course.solutions / stub.name)
            texts = (path.read_text(encoding="utf-8-sig") if path.exists() else "" for path in paths)
            self._fingerprinters[exercise_id] = Fingerprinter(*texts)
        return self._fingerprinters[exercise_id]


def _files_of(located: Located | None) -> list[SourceFile]:
    return [located.file, *located.siblings] if located else []


def _text_digest(files: Iterable[SourceFile]) -> str:
    return digest(*(file.text for file in files))
