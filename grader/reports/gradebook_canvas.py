"""Canvas's gradebook export."""

import re

from grader.errors import UserError
from grader.reports.gradebook import Gradebook, Row
from grader.results.sheets import CsvTable, heading

_ASSIGNMENT = re.compile(r"(.*)\((\d+)\)", re.DOTALL)
_ALIASES = ("SIS User ID", "SIS Login ID", "Integration ID")


def is_header(headings: list[str]) -> bool:
    return {"id", "section"} <= set(headings) and bool({"student", "lastname"} & set(headings))


def read(sheet: CsvTable, column: str | None, title: str) -> Gradebook:
    at = _assignment_column(sheet, column, title)
    maximum, rows = None, []
    for number, cells in sheet.rows.items():
        name = ", ".join(
            filter(None, (sheet.cell(cells, part) for part in ("Student", "LastName", "FirstName")))
        )
        if user := re.sub(r"[.,]0+$", "", sheet.cell(cells, "ID")):  # a spreadsheet may add decimals
            aliases = [sheet.cell(cells, alias) for alias in _ALIASES]
            needed = [name, user, sheet.cell(cells, "Section")]
            rows.append(Row(id=user, name=name, aliases=aliases, cells=needed, grade=cells[at], maximum=None))
        elif heading(name) == "points possible":
            maximum = sheet.maximum(number, at)
    if maximum is None:
        raise UserError(f"{sheet.path} has no Points Possible for {sheet.header[at]}. Export it again.")
    return Gradebook(
        platform="canvas",
        header=["Student", "ID", "Section", sheet.header[at]],
        rows=[row.model_copy(update={"maximum": maximum}) for row in rows],
    )


def _assignment_column(sheet: CsvTable, column: str | None, title: str) -> int:
    assignments = {
        at: match for at, cell in enumerate(sheet.header) if (match := _ASSIGNMENT.fullmatch(cell))
    }
    wanted = heading(column or title)
    found = [at for at, match in assignments.items() if wanted in map(heading, (match[0], *match.groups()))]
    if len(found) != 1:
        choices = "; ".join(match[0] for match in assignments.values()) or "none"
        raise UserError(
            f"Say with --gradebook-column which assignment to fill in. {sheet.path} has: {choices}."
        )
    return found[0]
