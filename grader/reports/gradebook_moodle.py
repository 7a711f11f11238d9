"""Moodle's offline grading worksheet, whose headings are in the instructor's language."""

import re

from grader.errors import UserError
from grader.reports.gradebook import Gradebook, Row
from grader.results.roster import squashed
from grader.results.sheets import CsvTable, heading


def is_header(headings: list[str]) -> bool:
    return _grade_columns(headings) is not None


def read(sheet: CsvTable, column: str | None, title: str) -> Gradebook:
    """The comments' column is left out of the upload, so that no comment can be erased."""
    columns = _grade_columns([heading(cell) for cell in sheet.header])
    assert columns is not None
    grade, modified = columns
    identifier = sheet.column("Identifier") or next(at for at, cell in enumerate(sheet.header) if cell)
    name = sheet.column("Full name") or identifier + 1
    address = sheet.column("Email address") or name + 1
    maximum = sheet.column("Maximum grade") or grade + 1
    groups = {squashed(sheet.cell(cells, "Group")) for cells in sheet.rows.values()}
    rows = []
    for number, cells in sheet.rows.items():
        participant = re.search(r"\d+$", cells[identifier])
        if participant is None:
            raise UserError(f"{sheet.path}, row {number}: {cells[identifier]!r} names no participant number.")
        anonymous = cells[identifier][: participant.start()]
        # Older versions write "<group>-<name>", and the group's column may have any language's heading.
        in_group = (cell + cells[name] for cell in cells[name + 1 : grade])
        names = {squashed(text) for text in (cells[name], anonymous, *in_group)}
        rows.append(
            Row(
                id=participant[0],
                name=cells[name],
                aliases=[cells[address]] if "@" in cells[address] else [],
                cells=[cells[at] for at in (identifier, name, modified)],
                grade=cells[grade],
                maximum=sheet.maximum(number, maximum),
                late=bool(re.search(r"\d \w+ late\b", sheet.cell(cells, "Status"))),
                download_names=sorted(names - groups - {""}),
            )
        )
    header = [sheet.header[at] for at in (identifier, name, modified, grade)]
    return Gradebook(platform="moodle", header=header, rows=rows)


def _grade_columns(headings: list[str]) -> tuple[int, int] | None:
    """Those of "Grade" and "Last modified (grade)". In translation, too, the second quotes the first."""
    places = {cell: at for at, cell in enumerate(headings[:-1]) if cell}
    for at, cell in enumerate(headings):
        if (quoted := re.search(r"\(([^()]+)\)$", cell)) and quoted[1] in places:
            return places[quoted[1]], at
    return None
