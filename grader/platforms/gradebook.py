"""An instructor's gradebook export, whatever the platform, and how it is filled in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.platforms.base import Gradebook
from grader.platforms.registry import PLATFORMS
from grader.reports.summary import StudentSummary
from grader.results.roster import Person, folded, name_key, name_list
from grader.results.tables import csv_text, format_number, parse_number


def complete(gradebook: Gradebook, person: Person) -> Person:
    """Adds what the export knows of someone in the same platform's download."""
    if person.platform != gradebook.platform or not person.platform_id:
        return person
    row = gradebook.by_id.get(person.platform_id)
    if row is None:
        return person
    if not row.bears(person.name):  # the platform would hand this report to the row's student
        return person.model_copy(update={"feedback_path": ""})
    name = row.name if PLATFORMS[gradebook.platform].squashed_names else person.name
    return person.model_copy(update={"name": name, "late": row.late or person.late})


@dataclass
class StudentGrade:
    person: Person
    summary: StudentSummary
    settled: bool


def fill(gradebook: Gradebook, grades: Sequence[StudentGrade]) -> tuple[str, list[str]]:
    """The table to upload, and notes. It holds only settled marks, so it erases nobody's grade."""
    matches = _match(gradebook, [own.person for own in grades])
    claims = Counter(matches.values())
    table = [gradebook.header]
    remarks: dict[str, list[str]] = defaultdict(list)
    for own in grades:
        student, summary = own.person.student, own.summary
        if student not in matches:
            remarks["Left out of upload.csv, as no single row of the export is theirs"].append(student)
            continue
        row = gradebook.rows[matches[student]]
        before = parse_number(row.grade)
        if claims[matches[student]] > 1:
            remarks["Left out of upload.csv, as more than one submission is for the same row"].append(student)
        elif not own.settled:
            remarks["Left out of upload.csv until their marks are settled"].append(student)
        elif row.grade not in ("", "-") and before is None:
            remarks[f"Left out of upload.csv, as the export has {row.grade} for them"].append(student)
        else:
            factor = row.maximum / summary.max_score if row.maximum and summary.max_score else 1
            grade = format_number(summary.score * factor)
            table.append([*row.cells, grade])
            if factor != 1:
                scale = f"from {summary.max_score:g} to the gradebook's {row.maximum:g}"
                remarks[f"Marks in upload.csv are scaled {scale}"] = []
            if before is not None and before != float(grade):
                remarks["upload.csv replaces a different grade for"].append(student)
    if spare := [row.name or row.id for at, row in enumerate(gradebook.rows) if at not in claims]:
        remarks["Rows of the export that match no submission, and are left as they are"] = spare
    notes = [f"{remark}: {name_list(names)}." if names else f"{remark}." for remark, names in remarks.items()]
    return csv_text(table), notes


def _match(gradebook: Gradebook, people: list[Person]) -> dict[str, int]:
    """The row of each student who can have only one."""
    index: dict[tuple[str, str], set[int]] = defaultdict(set)
    for at, row in enumerate(gradebook.rows):
        index["id", folded(row.id)].add(at)
        index["name", name_key(row.name)].add(at)
        for alias in row.aliases:
            index["alias", folded(alias)].add(at)
            index["alias", folded(alias.partition("@")[0])].add(at)

    def rows(kind: str, key: str) -> set[int]:
        return index.get((kind, key), set()) if key else set()

    def candidates(person: Person) -> set[int]:
        own_id, folder = folded(person.platform_id), folded(person.student)
        if person.platform == gradebook.platform and own_id:
            found = rows("id", own_id)
            return {at for at in found if gradebook.rows[at].bears(person.name)}
        by_id = rows("alias", own_id) if person.platform and PLATFORMS[person.platform].shared_ids else set()
        by_folder = rows("id", folder) | rows("alias", folder)
        return by_id or by_folder or rows("name", name_key(person.name or person.student))

    return {person.student: min(found) for person in people if len(found := candidates(person)) == 1}
