"""A student's work as text, and places in it."""

from bisect import bisect_right

from grader.records import Record


class Location(Record):
    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = f"cell {self.cell}, " if self.cell else ""
        return f"{self.file}, {cell}line {self.line}"


class SourceFile(Record):
    """A script, or a notebook turned into one."""

    path: str  # as the student knows it: relative, with forward slashes
    text: str
    cell_starts: list[int] = []  # for a notebook, the line of `text` on which each cell starts
    modified: float = 0  # seconds since 1970; it only decides between copies
    imported_as: list[str] = []  # the modules that it stands for, whatever it is called now

    def location(self, line: int) -> Location:
        if cell := bisect_right(self.cell_starts, line):
            return Location(file=self.path, cell=cell, line=line - self.cell_starts[cell - 1] + 1)
        return Location(file=self.path, line=line)
