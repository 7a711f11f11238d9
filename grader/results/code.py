"""The parts of a student's own code that a result carries, so that outputs can show them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from grader.records import Record
from grader.submission.files import Location, SourceFile

MAX_LINES = 400  # for one exercise
MAX_WIDTH = 240
_REACH = 40  # lines to either side of a location, within its statement


class Excerpt(Record):
    """Consecutive lines of one file or cell."""

    start: Location
    lines: list[str]

    def holds(self, location: Location) -> bool:
        same_place = (location.file, location.cell) == (self.start.file, self.start.cell)
        return same_place and 0 <= location.line - self.start.line < len(self.lines)


def excerpts(files: Sequence[SourceFile], locations: Iterable[Location]) -> list[Excerpt]:
    """Cuts out the top-level statement around each location. Earlier locations get the room first."""
    texts = {file.path: (file, file.text.split("\n")) for file in files}
    shown: dict[str, set[int]] = defaultdict(set)
    for location in locations:
        if location.file in texts:
            rows = set(_statement_around(location, *texts[location.file])) - shown[location.file]
            if sum(map(len, shown.values())) + len(rows) <= MAX_LINES:
                shown[location.file] |= rows
    return [each for path, (file, _) in texts.items() for each in excerpts_of_rows(file, shown[path])]


def excerpts_of_rows(file: SourceFile, rows: Iterable[int]) -> list[Excerpt]:
    """Joins those of the rows that the file has into runs. Rows count from 0."""
    lines, previous = file.text.split("\n"), None
    found = []
    for row in sorted(row for row in rows if row < len(lines)):
        place = file.location(row + 1)
        if previous is None or (place.cell, place.line) != (previous.cell, previous.line + 1):
            found.append(Excerpt(start=place, lines=[]))
        found[-1].lines.append(_clipped(lines[row]))
        previous = place
    return found


def _statement_around(location: Location, file: SourceFile, lines: list[str]) -> range:
    """Finds the rows, counted from 0, of a top-level statement. The file may not parse, so indents decide."""
    starts, cell = [*file.cell_starts, len(lines) + 1], location.cell or 0
    if not 0 <= cell < len(starts):  # a location comes from beside the student's code, and may be false
        return range(0)
    top, end = (starts[cell - 1] - 1, min(starts[cell] - 1, len(lines))) if cell else (0, len(lines))
    first = last = row = top + location.line - 1
    if file.origins:
        first = last = row = file.origins.index(location.line) if location.line in file.origins else -1
    if not top <= row < end:
        return range(0)

    def continues(row: int) -> bool:
        return lines[row][:1] in ("", " ", "\t", ")", "]", "}")

    while first > max(top, row - _REACH) and continues(first):
        first -= 1
    while last + 1 < min(end, row + _REACH) and continues(last + 1):
        last += 1
    while last > row and not lines[last].strip():
        last -= 1
    return range(first, last + 1)


def _clipped(line: str) -> str:
    return line if len(line) <= MAX_WIDTH else f"{line[: MAX_WIDTH - 1]}…"
