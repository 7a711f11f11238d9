"""Moodle: its download, named `<name>_<participant number>_assignsubmission_file`, and its worksheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from grader.errors import UserError
from grader.platforms.base import Gradebook, GradebookFormat, GradebookRow, Platform, Upload, unprefixed
from grader.platforms.dates import read_moment
from grader.results.roster import folded, squashed
from grader.results.stored import Receipt
from grader.results.tables import CsvTable, heading
from grader.submission.entries import FileEntry

_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<number>\d*)_)?assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BRACKETED = re.compile(r"(.+?) ?\(([^()]+)\)")
_DRAFT = re.compile(r"(?:draft|entwurf|brouillon|borrador|rascunho|concept|bozza|草稿|下書き) ?\(")
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_SPAN = re.compile(rf"(\d{{1,6}}) ({'|'.join(_SECONDS)})[a-z]* ")
_OVERWRITE = (
    "Moodle reads only English dates from a worksheet, and skips each row whose grade it takes to be newer. "
    "When you upload, tick the box that allows updating records which were modified more recently in Moodle."
)


@dataclass(frozen=True)
class _GradeColumns:
    grade: int
    graded_at: int
    submitted_at: int | None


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
    """Reads the offline grading worksheet, whose headings are in the instructor's language.

    The comments' column is left out of the upload, so that no comment can be erased.
    """
    columns = _grade_columns([heading(cell) for cell in table.header])
    assert columns is not None
    english = heading(table.header[columns.grade]) == "grade"
    identifier = table.column("Identifier") or next(at for at, cell in enumerate(table.header) if cell)
    name_column = table.column("Full name") if english else _name_column(table, identifier, columns.grade)
    needed = [at for at in (identifier, name_column, columns.graded_at) if at is not None]
    groups = {squashed(table.cell(cells, "Group")) for cells in table.rows.values()}
    rows = []
    for number, cells in table.rows.items():
        participant = re.search(r"\d+$", cells[identifier])
        if participant is None:
            raise UserError(f"{table.path}, row {number}: {cells[identifier]!r} names no participant number.")
        name = "" if name_column is None else cells[name_column]
        # The address, ID number, status and group lie here, under any language's headings.
        details = cells[max(identifier, name_column or 0) + 1 : columns.grade]
        ids = [table.cell(cells, each) for each in ("ID number", "Username", "Email address")]
        ids += [
            cell for cell in details if re.fullmatch(r"\S+@\S+" if english else r"\S+@\S+|\w*\d{3}\w*", cell)
        ]
        # A blind download has the identifier's word for a name, and old versions write "<group>-<name>".
        names = {squashed(text) for text in (name, cells[identifier][: participant.start()])}
        names |= {squashed(cell + name) for cell in details if name}
        rows.append(
            GradebookRow(
                id=participant[0],
                name=name,
                aliases=sorted(set(ids) - {""}),
                cells=[cells[at] for at in needed],
                grade=cells[columns.grade],
                maximum=table.maximum(number, table.column("Maximum grade") or columns.grade + 1),
                section=table.cell(cells, "Group"),
                receipt=_receipt(table, cells, details, columns, english),
                download_names=sorted(names - groups - {""}),
            )
        )
    header = [table.header[at] for at in (*needed, columns.grade)]
    return Gradebook(platform="moodle", header=header, rows=rows, advice=[] if english else [_OVERWRITE])


def _grade_columns(headings: list[str]) -> _GradeColumns | None:
    """Finds "Grade", "Last modified (grade)" and "Last modified (submission)" in any language."""
    bracketed = {at: match for at, cell in enumerate(headings) if (match := _BRACKETED.fullmatch(cell))}
    places = {cell: at for at, cell in enumerate(headings[:-1]) if cell}
    pairs = {
        at: [o for o in bracketed if o != at and bracketed[o][1] == match[1]]
        for at, match in bracketed.items()
    }
    for at, match in bracketed.items():
        if match[2] in places:
            return _GradeColumns(places[match[2]], at, next(iter(pairs[at]), None))
    # A translation may have two words for a grade. It then is the third column before the submission's time.
    for at, others in pairs.items():
        if len(others) == 1 and others[0] > at > 4 and not bracketed[at][2].isdigit():
            return _GradeColumns(at - 3, others[0], at)
    return None


def _name_column(table: CsvTable, identifier: int, grade: int) -> int | None:
    """Finds the column of names in a worksheet that is not in English.

    The name follows the identifier. Under blind marking the status does, and there is no address.
    """
    rows = list(table.rows.values())
    has_address = any("@" in cell for cells in rows for cell in cells[identifier:grade])
    varied = 2 * len({cells[identifier + 1] for cells in rows}) > len(rows)
    return identifier + 1 if has_address or (grade - identifier > 2 and varied) else None


def _receipt(
    table: CsvTable, cells: list[str], details: list[str], columns: _GradeColumns, english: bool
) -> Receipt:
    status = folded(table.cell(cells, "Status")) if english else ""
    time = "" if columns.submitted_at is None else cells[columns.submitted_at]
    lateness = re.search(rf"((?:{_SPAN.pattern})+)late\b", status)
    seconds = sum(
        int(count) * _SECONDS[unit] for count, unit in _SPAN.findall(lateness[1] if lateness else "")
    )
    extension = read_moment(status.partition("extension granted")[2])
    return Receipt(
        submitted=read_moment(time),
        late=bool(lateness) if status.startswith("submitted") or lateness else None,
        overdue=timedelta(seconds=seconds) if lateness else None,
        due=extension or read_moment(table.cell(cells, "Due date")),
        draft=any(_DRAFT.match(folded(cell)) for cell in ([status] if english else details)),
        unconfirmed=status.startswith("no submission") or (not english and time == "-"),
    )


PLATFORM = Platform(
    "Moodle",
    uploads,
    GradebookFormat(is_header, read_gradebook, takes_bonus=False),
    group_numbers=True,
    lasting_ids=False,
)
