"""`overrides.csv`, which an instructor may edit in a spreadsheet."""

from pathlib import Path

from grader.errors import UserError
from grader.records import write_atomically
from grader.results.overrides import LATE, Override
from grader.results.roster import Roster, folded
from grader.results.tables import CsvTable, csv_text, format_number, parse_number, read_table

COLUMNS = ["student", "exercise", "check", "score", "comment"]


class OverrideFile:
    def __init__(self, path: Path, roster: Roster, exercise_ids: list[str]) -> None:
        self._roster = roster
        self._ids = {folded(name): name for name in [*exercise_ids, LATE]}
        self._sheet = CsvTable(path, ",", [], COLUMNS, {})
        if path.exists() and path.stat().st_size:
            expected = f"a table with the columns {', '.join(COLUMNS)}"
            self._sheet = read_table(path, lambda headings: set(COLUMNS) <= set(headings), expected)
        self._rows: dict[tuple[str, ...], tuple[int, Override]] = {}
        for number, row in self._sheet.rows.items():
            source = f"{path}, row {number}"
            if any(cell and not title for cell, title in zip(row, self._sheet.header + [""] * len(row))):  # noqa: B905
                raise UserError(f"{source} has a cell under no heading. Put a cell with a comma in quotes.")
            override = self.parse(source, *(self._sheet.cell(row, name) for name in COLUMNS))
            first, earlier = self._rows.setdefault(override.target, (number, override))
            if earlier != override:
                raise UserError(f"{source} sets the same mark as row {first}. Keep one of them.")

    def parse(self, source: str, label: str, exercise: str, check: str, score: str, comment: str) -> Override:
        student, number = self._roster.find(label, source), parse_number(score)
        if student is None:
            raise UserError(f"{source}: there is no student {label!r}. Use the first column of grades.csv.")
        if folded(exercise) not in self._ids:
            known = ", ".join(self._ids.values())
            raise UserError(f"{source}: there is no exercise {exercise!r}. Use one of {known}.")
        if number is None or not 0 <= number <= 1e6:
            raise UserError(f"{source}: the score must be a number of 0 or more, not {score!r}.")
        exercise = self._ids[folded(exercise)]
        if exercise == LATE and check:
            raise UserError(f"{source}: `{LATE}` takes a number of days as its score, and no check.")
        return Override(
            student=student, exercise=exercise, check=check, score=number, comment=comment.strip()
        )

    def by_student(self) -> dict[str, list[Override]]:
        found: dict[str, list[Override]] = {}
        for _, (_, override) in sorted(self._rows.items()):
            found.setdefault(override.student, []).append(override)
        return found

    def put(self, override: Override) -> None:
        """Adds a row, or replaces the one for the same mark. The instructor's own columns stay."""
        sheet = self._sheet
        number = (
            self._rows[override.target][0] if override.target in self._rows else max([0, *sheet.rows]) + 1
        )
        score = format_number(override.score, 6).replace(".", "," if sheet.separator == ";" else ".")
        row = sheet.rows.setdefault(number, [""] * len(sheet.header))
        for name, cell in (override.model_dump() | {"score": score}).items():
            row[sheet.column(name) or 0] = cell
        self._rows[override.target] = number, override

    def save(self) -> None:
        sheet = self._sheet
        write_atomically(
            sheet.path, csv_text([*sheet.above, sheet.header, *sheet.rows.values()], sheet.separator)
        )
