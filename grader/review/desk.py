"""One person's view of a class at the review desk, and what each of its pages shows."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from grader.classroom.attempts import overlay
from grader.errors import UserError
from grader.platforms.gradebook import second_penalty_note
from grader.reports.marked_code import MarkedCode, marked_code
from grader.reports.summary import decision_note
from grader.results.code import MAX_LINES, excerpts_of_rows
from grader.results.decisions import Decision
from grader.results.exercise import CheckResult, ExerciseResult
from grader.results.store import OutFolder, load
from grader.results.stored import StudentWork
from grader.results.student import DecisionNote
from grader.review.anonymity import NameHider, pseudonym
from grader.review.live_class import LiveClass, LiveStudent
from grader.review.marking import Marker
from grader.review.questions import QUEUE, Answer, Group, Question, Questions
from grader.submission.files import Location, SourceFile

_hider = lru_cache(maxsize=2048)(NameHider)


@dataclass
class View:
    section: str = ""
    hide_names: bool = False
    loosely: bool = False  # models are grouped by the kind of each difference, whatever its values


@dataclass
class MarkingProgress:
    """A row of the first page: some groups of one question, and how far their marking has got."""

    question: Question
    groups: list[Group]

    @property
    def answers(self) -> int:
        return sum(len(group.answers) for group in self.groups)

    @property
    def marked(self) -> int:
        return sum(answer.marked for group in self.groups for answer in group.answers)


@dataclass
class ShownWork:
    exercise: ExerciseResult
    checks: list[CheckResult]  # those that the mark is for
    code: MarkedCode
    guide: str


@dataclass
class BatchNote:
    id: str
    first: DecisionNote
    students: list[str] = field(default_factory=list)
    marks: int = 1  # how many different marks it set for each student
    undoes: bool = False
    undone: bool = False


class ReviewDesk:
    def __init__(self, folder: Path, author: str, view: View) -> None:
        self.live = LiveClass(OutFolder(folder))
        self.questions = Questions(self.live)
        self.marker = Marker(self.live, author)
        self.live.in_section(view.section)
        self.view = view

    @property
    def students(self) -> list[LiveStudent]:
        """Lists the students on show, shuffled if names are hidden, since the order would tell them."""
        students = self.live.in_section(self.view.section)
        return sorted(students, key=lambda student: student.key) if self.view.hide_names else students

    def name(self, student: LiveStudent) -> str:
        person = student.marks.person
        if self.view.hide_names:
            return pseudonym(student)
        # Moodle's "Student One_7301" holds the name already.
        return student.id if student.id.startswith(person.name) else f"{person.name} ({student.id})"

    def about(self, student: LiveStudent, text: str) -> str:
        """Gives a text about a student's work as it may be shown."""
        return _hider(student).text(text) if self.view.hide_names and text else text

    def groups(self, question_key: str) -> list[Group]:
        return self.questions.groups(question_key, self.students, self.view.loosely)

    def queue(self) -> list[MarkingProgress]:
        """Lists what is pending, with the answers to one written question on one row."""
        rows: dict[tuple[str, ...], MarkingProgress] = {}
        for group in self.groups(QUEUE.key):
            first = group.answers[0]
            written = first.hold and first.hold.reason == "to be marked"
            key = (first.exercise, *group.labels) if written else (group.key,)
            rows.setdefault(key, MarkingProgress(QUEUE, [])).groups.append(group)
        return list(rows.values())

    def upload_note(self) -> str:
        """Says why marks that are not pending are still missing from upload.csv, if any are."""
        if not self.live.out.gradebook.exists():
            return ""
        penalties = {self.name(student): self.live.result(student).late_penalty for student in self.students}
        return second_penalty_note(penalties, self.live.assignment.settings)

    def progress(self) -> list[MarkingProgress]:
        students = self.students
        return [
            MarkingProgress(question, self.questions.groups(question.key, students, self.view.loosely))
            for question in self.questions.listed(students)
            if question.kind != "exercise"
        ]

    def work(self, answer: Answer) -> ShownWork | None:
        """Gives None where the decision is about no exercise, as for the days late."""
        if answer.exercise not in answer.student.exercises:
            return None
        exercise = self._exercise(answer)
        if self.view.hide_names:
            exercise = _hider(answer.student).record(exercise)
        names = {check.name for check in answer.checks}
        checks = [check for check in exercise.checks if check.name in names or not names]
        guides = self.live.assignment.guides.get(exercise.id, {})
        guide = " ".join(guides[check.id] for check in checks if check.id in guides)
        return ShownWork(exercise, checks, marked_code(exercise, everything=True), guide)

    def lines(
        self, shown: Answer, others: list[Answer], listing: int, line: int
    ) -> list[tuple[Answer, Location]]:
        """Finds a line of the work on show and, if it has a difference, where the others have that one."""
        exercise = self._exercise(shown)
        if not 0 <= listing < len(exercise.code):
            raise UserError("There is no such line, so the comment was not saved.")
        place = exercise.code[listing].start.model_copy(update={"line": line})
        here = {(d.kind, d.variable) for m in exercise.models for d in m.differences if d.location == place}
        found = [(shown, place)]
        for answer in others:
            differences = (d for m in answer.student.exercises[exercise.id].models for d in m.differences)
            own = next((d.location for d in differences if (d.kind, d.variable) in here and d.location), None)
            if own and answer is not shown:
                found.append((answer, own))
        return found

    def files(self, student: LiveStudent) -> list[tuple[str, list[str]]]:
        """Gives the path and the lines of each file of code that the student handed in."""
        path = _hider(student).path if self.view.hide_names else str
        return [
            (path(file.path), self.about(student, file.text).split("\n")) for file in self._files(student)
        ]

    def comments_on_lines(self, answer: Answer) -> list[Decision]:
        return [
            d for d in answer.student.standing if d.location and d.comment and d.exercise == answer.exercise
        ]

    def history(self, most: int, only: str = "") -> list[BatchNote]:
        """Lists the latest saves first, leaving out those on other sections."""
        batches = self.marker.batches()
        undone = Counter(records[0].undoes for records in batches.values())
        visible = {student.id: student for student in self.students}
        notes = []
        for batch in [only] if only else reversed(batches):
            records = [each for each in batches.get(batch, []) if each.student in visible]
            if records:
                first = next((each for each in records if each.comment), records[0])
                note = decision_note(first)
                note.text = self.about(visible[first.student], note.text)
                names = [self.name(visible[name]) for name in dict.fromkeys(d.student for d in records)]
                marks = sum(each.student == first.student for each in records)
                notes.append(BatchNote(batch, note, names, marks, bool(first.undoes), batch in undone))
            if len(notes) == most:
                break
        return notes

    def answer_of(self, decision: Decision) -> Answer | None:
        """Finds the answer that a decision is a mark for."""
        student = self.live.students.get(decision.student)
        for answer in self.questions.answers(student).values() if student else ():
            marks = [(check.id, check.name) for check in answer.checks] or [("", "")]
            if any(decision.is_about(answer.exercise, *mark) for mark in marks):
                return answer
        return None

    def _exercise(self, answer: Answer) -> ExerciseResult:
        """Gives the exercise with its code. If the grader picked out none, each file's start stands in."""
        exercise = self.live.whole_exercise(answer.student, answer.exercise)
        if not exercise.code and (files := self._files(answer.student)[:5]):
            rows = range(MAX_LINES // len(files))
            exercise.code = [excerpt for file in files for excerpt in excerpts_of_rows(file, rows)]
        return exercise

    def _files(self, student: LiveStudent) -> list[SourceFile]:
        work = load(self.live.out.student(student.id).work, StudentWork)
        return overlay(work.attempts).files if work else []
