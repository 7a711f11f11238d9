"""An instructor's gradebook export, whatever the platform, and how it is filled in."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.outputs.summary import StudentSummary
from grader.records import Record
from grader.results.roster import Person, folded, name_key, name_list
from grader.results.sheets import format_number, parse_number, sheet_text

# These give the institution's own id or login, which another platform's gradebook may also hold.
_SHARED_IDS = ("gradescope", "blackboard")


class Row(Record):
    id: str  # the platform's own, as in its download of submissions
    name: str
    aliases: list[str]  # student numbers, logins and addresses
    cells: list[str]  # what the upload needs beside the grade
    grade: str  # as exported
    maximum: float | None


class Gradebook(Record):
    platform: str
    header: list[str]  # the grade's column is the last
    rows: list[Row]
    ids_suffice: bool = True  # false where a download's number may be a group's, and equal a student's


@dataclass
class Entry:
    person: Person
    summary: StudentSummary
    settled: bool


def fill(gradebook: Gradebook, entries: Sequence[Entry]) -> tuple[str, list[str]]:
    """The sheet to upload, and notes. It holds only settled marks, so it erases nobody's grade."""
    matches = _match(gradebook, [entry.person for entry in entries])
    table = [gradebook.header]
    remarks: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        student, summary = entry.person.student, entry.summary
        if student not in matches:
            remarks["Left out of upload.csv, as no single row of the export is theirs"].append(student)
            continue
        row = gradebook.rows[matches[student]]
        before = parse_number(row.grade)
        if not entry.settled:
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
    taken = set(matches.values())
    if spare := [row.name or row.id for at, row in enumerate(gradebook.rows) if at not in taken]:
        remarks["Rows of the export that match no submission, and are left as they are"] = spare
    notes = [f"{remark}: {name_list(names)}." if names else f"{remark}." for remark, names in remarks.items()]
    return sheet_text(table), notes


def _match(gradebook: Gradebook, people: list[Person]) -> dict[str, int]:
    """Each student's row, where neither could be taken for another."""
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
            return {at for at in found if gradebook.ids_suffice or _bears_name(gradebook.rows[at], person)}
        by_id = rows("alias", own_id) if person.platform in _SHARED_IDS else set()
        by_folder = rows("id", folder) | rows("alias", folder)
        return by_id or by_folder or rows("name", name_key(person.name or person.student))

    single = {person.student: min(found) for person in people if len(found := candidates(person)) == 1}
    claims = Counter(single.values())
    return {student: at for student, at in single.items() if claims[at] == 1}


def _bears_name(row: Row, person: Person) -> bool:
    """Loosely, since a name loses its punctuation on the way into a file's name."""
    letters = re.sub(r"[\W\d_]", "", folded("".join(row.cells)))
    return any(word in letters for word in re.findall(r"[^\W\d_]{2,}", folded(person.name)))
