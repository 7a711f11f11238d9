"""Moodle: `<name>_<participant number>_assignsubmission_file`, as a folder or before a file's name."""

import re
from collections.abc import Iterator, Sequence

from grader.errors import UserError
from grader.platforms.base import Gradebook, GradebookFormat, Platform, Row, Upload, unprefixed
from grader.results.roster import squashed
from grader.results.tables import CsvTable, heading
from grader.submission.entries import FileEntry

_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<number>\d*)_)?assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def uploads(entries: Sequence[FileEntry]) -> Iterator[Upload]:
    for entry in entries:
        if match := _NAME.fullmatch(entry.name):
            name, number = match["name"].replace("_", " "), match["number"] or ""
            yield Upload(
                student=f"{name}_{number}" if number else name,
                source=[entry],
                files=unprefixed(entry, match["file"]),
                name=name,
                platform_id=number,
                feedback_path=f"{name}_{number}_assignsubmission_file_/feedback.html" if number else "",
            )


def is_header(headings: list[str]) -> bool:
    return _grade_columns(headings) is not None


def read_gradebook(table: CsvTable, column: str | None, title: str) -> Gradebook:
    """The comments' column is left out of the upload, so that no comment can be erased."""
    columns = _grade_columns([heading(cell) for cell in table.header])
    assert columns is not None
    grade, modified = columns
    identifier = table.column("Identifier") or next(at for at, cell in enumerate(table.header) if cell)
    name = table.column("Full name") or identifier + 1
    address = table.column("Email address") or name + 1
    maximum = table.column("Maximum grade") or grade + 1
    groups = {squashed(table.cell(cells, "Group")) for cells in table.rows.values()}
    rows = []
    for number, cells in table.rows.items():
        participant = re.search(r"\d+$", cells[identifier])
        if participant is None:
            raise UserError(f"{table.path}, row {number}: {cells[identifier]!r} names no participant number.")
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
                maximum=table.maximum(number, maximum),
                late=bool(re.search(r"\d \w+ late\b", table.cell(cells, "Status"))),
                download_names=sorted(names - groups - {""}),
            )
        )
    header = [table.header[at] for at in (identifier, name, modified, grade)]
    return Gradebook(platform="moodle", header=header, rows=rows)


def _grade_columns(headings: list[str]) -> tuple[int, int] | None:
    """Those of "Grade" and "Last modified (grade)". In translation, too, the second quotes the first."""
    places = {cell: at for at, cell in enumerate(headings[:-1]) if cell}
    for at, cell in enumerate(headings):
        if (quoted := re.search(r"\(([^()]+)\)$", cell)) and quoted[1] in places:
            return places[quoted[1]], at
    return None


PLATFORM = Platform("Moodle", uploads, GradebookFormat(is_header, read_gradebook))
