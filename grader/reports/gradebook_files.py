"""The class's files for a gradebook: the export that comes in, `grades.csv` and the zipped reports."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader.records import atomic_file
from grader.reports import gradebook_canvas, gradebook_moodle
from grader.reports.gradebook import Gradebook, StudentGrade
from grader.results.roster import Person
from grader.results.sheets import format_number, heading, read_sheet, sheet_text
from grader.results.store import OutFolder

PLATFORMS = (gradebook_canvas, gradebook_moodle)


def read_export(path: Path, column: str | None, title: str) -> Gradebook:
    sheet = read_sheet(
        path,
        lambda headings: any(platform.is_header(headings) for platform in PLATFORMS),
        "a Canvas gradebook export (with Student, ID and Section) or a Moodle grading worksheet "
        "(with Identifier, Grade and Last modified (grade))",
    )
    headings = [heading(cell) for cell in sheet.header]
    return next(platform for platform in PLATFORMS if platform.is_header(headings)).read(sheet, column, title)


def grades_csv(exercise_ids: Sequence[str], grades: Sequence[StudentGrade]) -> str:
    totals = ["late_penalty", "score", "max_score", "pending"]
    table = [["student", "name", "platform_id", *exercise_ids, *totals, "needs_a_look"]]
    for grade in grades:
        person, summary = grade.person, grade.summary
        marks = [*(exercise.score for exercise in summary.exercises), *(getattr(summary, t) for t in totals)]
        concerns = ", ".join(dict.fromkeys(concern.kind for concern in summary.concerns))
        table.append([person.student, person.name, person.platform_id, *map(format_number, marks), concerns])
    return sheet_text(table)


def zip_reports(out: OutFolder, people: Sequence[Person]) -> None:
    """Streamed to disk, since a large class's reports should not all be in memory."""
    with atomic_file(out.reports) as file, zipfile.ZipFile(file, "w") as archive:
        for person in people:
            # With ZipInfo's fixed date, equal reports give an equal zip.
            member = zipfile.ZipInfo(person.feedback_path or f"{person.student}.html")
            member.external_attr = 0o644 << 16
            report = out.student(person.student).report.read_bytes()
            archive.writestr(member, report, zipfile.ZIP_DEFLATED, compresslevel=1)
