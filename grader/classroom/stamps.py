"""Each student's stamp, by which a run knows whether their files are up to date."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from grader.records import Record, digest
from grader.reports.summary import StudentSummary, summarise
from grader.results.final import Final
from grader.results.overrides import Override
from grader.results.roster import Person
from grader.results.store import OutFolder, load, remove_partial_files, save
from grader.results.stored import Assignment, StudentMarks
from grader.versions import reporting_version


class CacheStamp(Record):
    """Written last, so it shows that a student's files are complete, and what they were made from."""

    inputs_digest: str  # of the grading; empty where it has to be looked at again
    presentation_digest: str
    marks_digest: str
    passages_digest: str
    person: Person
    summary: StudentSummary
    settled: bool


class CacheStamps:
    def __init__(self, out: OutFolder, assignment: Assignment) -> None:
        self._out = out
        self.by_student = {
            student: stamp
            for student in out.stored_students()
            if (stamp := load(out.student(student).stamp, CacheStamp))
        }
        shared = assignment.model_dump_json(exclude={"notes": True, "settings": {"extensions"}})
        self._shared_digest = digest(shared, reporting_version())

    def presentation_digest(self, overrides: list[Override] | None, due: datetime | None) -> str:
        """Of all that a student's files depend on, but for the automatic marks."""
        return digest(self._shared_digest, repr(overrides), str(due))

    def is_current(self, student: str, presentation_digest: str, inputs_digest: str | None) -> bool:
        stamp, folder = self.by_student.get(student), self._out.student(student)
        return (
            stamp is not None
            and inputs_digest in (None, stamp.inputs_digest)
            and stamp.presentation_digest == presentation_digest
            and folder.report.exists()
            and folder.results.exists()
        )

    @contextmanager
    def renewing(
        self, marks: StudentMarks, final: Final, presentation_digest: str, inputs_digest: str | None
    ) -> Iterator[None]:
        """There is no stamp while the files are written. With no `inputs_digest`, the old one stays."""
        student = marks.person.student
        if inputs_digest is None:
            inputs_digest = self.by_student[student].inputs_digest if student in self.by_student else ""
        faulty = any(kept.result.status == "grader_fault" for kept in marks.exercises.values())
        stamp = CacheStamp(
            inputs_digest="" if faulty else inputs_digest,
            presentation_digest=presentation_digest,
            marks_digest=digest(marks.model_dump_json()),
            passages_digest=digest(
                marks.problem, *(name + kept.basis for name, kept in marks.exercises.items())
            ),
            person=marks.person,
            summary=summarise(final.result),
            settled=not final.result.pending and not final.misfits,
        )
        folder = self._out.student(student)
        folder.stamp.unlink(missing_ok=True)
        remove_partial_files(folder.path)
        yield
        save(folder.stamp, stamp)
        self.by_student[student] = stamp


def class_digest(stamps: Sequence[CacheStamp], *others: str) -> str:
    """Changes whenever the class's own files have to be written again."""
    return digest(*others, *(stamp.marks_digest + stamp.presentation_digest for stamp in stamps))


def similarity_digest(stamps: Sequence[CacheStamp], exercise_ids: Sequence[str]) -> str:
    works = (stamp.person.student + stamp.passages_digest for stamp in stamps)
    return digest(reporting_version(), *exercise_ids, *works)
