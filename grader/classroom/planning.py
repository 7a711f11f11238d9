"""Sets a submission beside its stored marks, to find the exercises that need grading."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.classroom.fingerprints import Fingerprinter
from grader.course.course import Course
from grader.errors import UserError
from grader.records import digest
from grader.results.exercise import ExerciseResult
from grader.results.overrides import LATE
from grader.results.roster import Person
from grader.results.stored import Assignment, ExerciseMarks, StudentMarks, Terms
from grader.results.student import FileNote
from grader.submission.files import SourceFile
from grader.submission.intake import Submission
from grader.submission.locate import Located, locate
from grader.submission.reading import Work
from grader.versions import marking_version


def person_of(submission: Submission) -> Person:
    return Person(**{name: getattr(submission, name) for name in Person.model_fields})


@dataclass
class Reading:
    """A submission with its files read, or the reason why they were not."""

    submission: Submission
    work: Work
    problem: str

    @classmethod
    def of(cls, submission: Submission) -> "Reading":
        try:
            return cls(
                submission, Work() if submission.problem else submission.read(), submission.problem or ""
            )
        except UserError as error:
            return cls(submission, Work(), str(error))


@dataclass
class Task:
    terms: Terms
    basis: str
    text: str


@dataclass
class Plan:
    marks: StudentMarks
    files: list[SourceFile]
    inputs: str
    tasks: list[Task] = field(default_factory=list)


class Planner:
    def __init__(self, course: Course, assignment: Assignment, selected: list[str], fit: str) -> None:
        self._course = course
        self._catalogue = course.catalogue
        self._assignment = assignment
        self._conditions = {
            terms.id: digest(terms.fingerprint, fit, marking_version())
            for terms in assignment.exercises
            if terms.id in selected
        }
        self._fingerprinters: dict[str, Fingerprinter] = {}

    def inputs(self, reading: Reading) -> str:
        """Equal for two runs only if the second has nothing to do. It parses no code, so it is quick."""
        submission, work = reading.submission, reading.work
        about = repr(
            (person_of(submission), submission.notes, reading.problem, work.skipped, self._conditions)
        )
        return digest(about, *(file.model_dump_json() for file in work.files))

    def plan(self, reading: Reading, earlier: StudentMarks | None) -> Plan:
        person, files = person_of(reading.submission), reading.work.files
        try:
            found = {t.id: locate(files, t.id, self._catalogue) for t in self._assignment.exercises}
        except Exception as error:  # whatever one student's files do to the parser, the class goes on
            problem = f"The grader failed while looking for the answers ({type(error).__name__})."
            return self.plan(Reading(reading.submission, Work(), problem), earlier)
        notes = [*reading.submission.notes, *(located.note for located in found.values() if located)]
        marks = StudentMarks(
            person=person,
            problem=reading.problem,
            notes=list(dict.fromkeys(filter(None, notes))),
            files=_file_notes(reading.work, found),
            work={name: _text_digest(_files_of(located)) for name, located in found.items()},
            exercises=earlier.exercises if earlier else {},
            seen_work=earlier.seen_work if earlier else {},
        )
        marks.work[LATE] = digest(_text_digest(files), str(person.submitted))
        marks.versions = list(dict.fromkeys([*(earlier.versions if earlier else []), marks.work[LATE]]))
        plan = Plan(marks, files, self.inputs(reading))
        for terms in self._assignment.exercises:
            if reading.problem or terms.id not in self._conditions:
                continue
            used = _files_of(found[terms.id])
            basis = digest(
                self._conditions[terms.id], *(f.model_dump_json(exclude={"modified"}) for f in used)
            )
            stored = marks.exercises.get(terms.id)
            if stored is None or stored.basis != basis or stored.result.status == "grader_fault":
                plan.tasks.append(Task(terms, basis, used[0].text if used else ""))
        return plan

    def record(self, plan: Plan, task: Task, result: ExerciseResult) -> None:
        name = task.terms.id
        plan.marks.exercises[name] = ExerciseMarks(
            basis=task.basis,
            work=plan.marks.work[name],
            terms=task.terms,
            result=result,
            passage=self._fingerprinter(name).passage(task.text) if task.text else None,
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


def _file_notes(work: Work, found: dict[str, Located | None]) -> list[FileNote]:
    uses: dict[str, list[str]] = defaultdict(list)
    for name, located in found.items():
        for path in dict.fromkeys(file.path for file in _files_of(located)):
            uses[path].append(name)
    unused = "it is not the answer to any exercise that was graded"
    return [
        *(
            FileNote(path=f.path, graded=f.path in uses, note=", ".join(uses.get(f.path, [unused])))
            for f in work.files
        ),
        *(FileNote(path=path, graded=False, note=reason) for path, reason in work.skipped),
    ]
