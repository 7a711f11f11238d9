"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file name>`, all in one folder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.errors import UserError
from grader.platforms.base import Gradebook, GradebookFormat, Platform, Row, Upload, unprefixed
from grader.results.tables import CsvTable, heading
from grader.submission.entries import FileEntry

_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
_NAMED = re.compile(rf"(?P<name>[^\sA-Z.-]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_FILE}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{{5}}){_FILE}")


def uploads(entries: Sequence[FileEntry]) -> Iterator[Upload]:
    found = [
        (e, match) for e in entries if (match := _ANONYMOUS.fullmatch(e.name) or _NAMED.fullmatch(e.name))
    ]
    people = {(match["name"], match["id"]) for _, match in found}
    # Other names can look alike, such as s01_2027_11_30.zip: there, one "id" has many names.
    if all(entry.kind == "folder" for entry, _ in found) or len(people) >= 2 * len({id for _, id in people}):
        return
    for entry, match in found:
        # A file's time is that of the download, but attachments are numbered as they arrive.
        dated = replace(entry, modified=60.0 * int(match["attachment"] or 0))
        yield Upload(
            student=f"{match['name']}_{match['id']}",
            source=[entry],
            files=unprefixed(dated, match["file"]),
            name=match["name"],
            platform_id=match["id"],
            late=bool(match["late"]),
            feedback_path=f"{entry.name[: match.start('file')]}feedback.html" if match["file"] else "",
        )


_ASSIGNMENT = re.compile(r"(.*)\((\d+)\)", re.DOTALL)
_ALIASES = ("SIS User ID", "SIS Login ID", "Integration ID")


def is_header(headings: list[str]) -> bool:
    return {"id", "section"} <= set(headings) and bool({"student", "lastname"} & set(headings))


def read_gradebook(table: CsvTable, column: str | None, title: str) -> Gradebook:
    at = _assignment_column(table, column, title)
    maximum, rows = None, []
    for number, cells in table.rows.items():
        name = ", ".join(
            filter(None, (table.cell(cells, part) for part in ("Student", "LastName", "FirstName")))
        )
        if user := re.sub(r"[.,]0+$", "", table.cell(cells, "ID")):  # a spreadsheet may add decimals
            aliases = [table.cell(cells, alias) for alias in _ALIASES]
            needed = [name, user, table.cell(cells, "Section")]
            rows.append(Row(id=user, name=name, aliases=aliases, cells=needed, grade=cells[at], maximum=None))
        elif heading(name) == "points possible":
            maximum = table.maximum(number, at)
    if maximum is None:
        raise UserError(f"{table.path} has no Points Possible for {table.header[at]}. Export it again.")
    return Gradebook(
        platform="canvas",
        header=["Student", "ID", "Section", table.header[at]],
        rows=[row.model_copy(update={"maximum": maximum}) for row in rows],
    )


def _assignment_column(table: CsvTable, column: str | None, title: str) -> int:
    assignments = {
        at: match for at, cell in enumerate(table.header) if (match := _ASSIGNMENT.fullmatch(cell))
    }
    wanted = heading(column or title)
    found = [at for at, match in assignments.items() if wanted in map(heading, (match[0], *match.groups()))]
    if len(found) != 1:
        choices = "; ".join(match[0] for match in assignments.values()) or "none"
        raise UserError(
            f"Say with --gradebook-column which assignment to fill in. {table.path} has: {choices}."
        )
    return found[0]


PLATFORM = Platform(
    "Canvas", uploads, GradebookFormat(is_header, read_gradebook), loose_pattern=True, squashed_names=True
)
