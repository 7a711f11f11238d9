"""Makes every output from the stored marks and the overrides, and only those that are out of date."""

from collections.abc import Iterable
from datetime import datetime

from grader.classroom.exports import grades_csv, zip_reports
from grader.classroom.similarity import similar_pairs
from grader.classroom.stamps import CacheStamp, CacheStamps, class_digest, similarity_digest
from grader.errors import UserError
from grader.platforms.base import Gradebook
from grader.platforms.gradebook import StudentGrade, complete, fill
from grader.records import Record, write_atomically
from grader.reports.summary import StudentSummary
from grader.results.final import final_result, note_seen_work
from grader.results.lateness import deadline
from grader.results.override_file import OverrideFile
from grader.results.overrides import LATE
from grader.results.roster import Person, Roster, name_list
from grader.results.store import OutFolder, load, save
from grader.results.stored import Assignment, StudentMarks
from grader.results.student import ClassFindings, SimilarPair


class Similarity(Record):
    basis: str
    pairs: list[SimilarPair]


class ClassOutcome(Record):
    students: list[StudentSummary]
    findings: ClassFindings

    @property
    def complete(self) -> bool:
        """Everyone has a verdict, the instructor's included, on every exercise."""
        exercises = (exercise for student in self.students for exercise in student.exercises)
        return not any(exercise.status == "grader_fault" and exercise.pending for exercise in exercises)


class Publisher:
    def __init__(self, out: OutFolder, assignment: Assignment, newcomers: Iterable[Person] = ()) -> None:
        self.out = out
        self.assignment = assignment
        self._stamps = CacheStamps(out, assignment)
        self._notes: list[str] = []
        self._people: dict[str, Person] = {}
        for student in out.stored_students():
            if kept := self._stamps.by_student.get(student) or load(out.student(student).marks, StudentMarks):
                self._people[student] = kept.person
        self._people |= {person.student: person for person in newcomers}
        roster = Roster(self._people.values())
        self.sheet = OverrideFile(out.overrides, roster, assignment.course_ids)
        self.overrides = self.sheet.by_student()
        self._extensions = self._match_extensions(roster)

    @property
    def students(self) -> list[str]:
        return sorted(self._people)

    def is_current(self, student: str, inputs_digest: str | None = None) -> bool:
        return self._stamps.is_current(student, self._presentation_digest(student), inputs_digest)

    def stored_marks(self, student: str) -> StudentMarks | None:
        """An override that is new was made on these marks, and not on what this run is about to find."""
        marks = load(self.out.student(student).marks, StudentMarks)
        if marks:
            note_seen_work(marks, self.overrides.get(student, []), self._due(student))
        return marks

    def write_student(self, marks: StudentMarks, inputs_digest: str | None = None) -> None:
        from grader.reports.html import student_report

        student = marks.person.student
        folder, overrides = self.out.student(student), self.overrides.get(student, [])
        note_seen_work(marks, overrides, self._due(student))
        marks.exercises = dict(sorted(marks.exercises.items()))
        final = final_result(marks, self.assignment, overrides, self._due(student))
        with self._stamps.renewing(marks, final, self._presentation_digest(student), inputs_digest):
            write_atomically(folder.marks, marks.model_dump_json())
            write_atomically(folder.results, final.result.model_dump_json())
            write_atomically(folder.report, student_report(final.result))

    def write_class(self) -> ClassOutcome:
        for student in self.students:
            if not self.is_current(student):
                self._refresh(student)
        stamps = [stamp for _, stamp in sorted(self._stamps.by_student.items())]
        grades = [StudentGrade(stamp.person, stamp.summary, stamp.settled) for stamp in stamps]
        gradebook = load(self.out.gradebook, Gradebook)
        upload, upload_notes = fill(gradebook, grades) if gradebook else ("", [])
        notes = [*upload_notes, *self.assignment.notes, *self._notes, *self._gaps(stamps)]
        findings = ClassFindings(
            course=self.assignment.settings.title, similar=self._similar(stamps), notes=notes
        )
        outcome = ClassOutcome(students=[stamp.summary for stamp in stamps], findings=findings)

        basis = class_digest(stamps, upload, findings.model_dump_json())
        out = self.out
        written = [out.page, out.grades, out.reports, out.published, *([out.upload] if upload else [])]
        if not all(path.exists() for path in written) or out.published.read_text() != basis:
            from grader.reports.html import class_page

            out.published.unlink(missing_ok=True)
            write_atomically(out.grades, grades_csv(self._exercise_ids, grades))
            if upload:
                write_atomically(out.upload, upload)
            write_atomically(out.page, class_page(outcome.students, findings))
            zip_reports(out, [complete(gradebook, c.person) if gradebook else c.person for c in stamps])
            write_atomically(out.published, basis)
        if not out.overrides.exists():
            self.sheet.save()
        return outcome

    @property
    def _exercise_ids(self) -> list[str]:
        return [terms.id for terms in self.assignment.exercises]

    def _refresh(self, student: str) -> None:
        if marks := self.stored_marks(student):
            self.write_student(marks)
        else:
            self._stamps.by_student.pop(student, None)

    def _presentation_digest(self, student: str) -> str:
        return self._stamps.presentation_digest(self.overrides.get(student), self._due(student))

    def _due(self, student: str) -> datetime | None:
        return deadline(self.assignment.settings, self._extensions.get(student))

    def _match_extensions(self, roster: Roster) -> dict[str, datetime | float]:
        matched: dict[str, datetime | float] = {}
        for label, extension in self.assignment.settings.extensions.items():
            student = roster.find(label, "[extensions] in course.toml")
            if student is None:
                self._notes.append(
                    f"The extension for {label!r} in course.toml matches no submission. If that work is "
                    "still to come, hold back the reports: they give answers away."
                )
            elif matched.setdefault(student, extension) != extension:
                raise UserError(f"[extensions] in course.toml gives {student} two extensions. Keep one.")
        return matched

    def _gaps(self, stamps: list[CacheStamp]) -> list[str]:
        """What this run could not do, which nobody should have to find out by chance."""
        overrides = [override for own in self.overrides.values() for override in own]
        dated = {override.student for override in overrides if override.exercise == LATE}
        people = [stamp.person for stamp in stamps] if self.assignment.settings.due else []
        gaps = {
            "Their stored marks cannot be read, so their work needs grading again": [
                student for student in self.out.stored_students() if student not in self._stamps.by_student
            ],
            "Overrides are waiting for exercises that are not in these marks": sorted(
                {override.exercise for override in overrides} - {*self._exercise_ids, LATE}
            ),
            "The download does not say when they submitted, so no late penalty was considered": [
                person.student
                for person in people
                if person.submitted is None and person.late is None and person.student not in dated
            ],
        }
        return [f"{gap}: {name_list(names)}." for gap, names in gaps.items() if names]

    def _similar(self, stamps: list[CacheStamp]) -> list[SimilarPair]:
        basis = similarity_digest(stamps, self._exercise_ids)
        kept = load(self.out.similarity, Similarity)
        if kept is None or kept.basis != basis:
            students = [stamp.person.student for stamp in stamps]
            kept = Similarity(basis=basis, pairs=similar_pairs(self.out, students, self._exercise_ids))
            save(self.out.similarity, kept)
        return kept.pairs
