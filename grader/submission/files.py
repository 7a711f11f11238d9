"""A student's work as text, and places in it."""

from bisect import bisect_right

from pydantic import ConfigDict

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

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: str  # as the student knows it: relative, with forward slashes
    text: str
    cell_starts: list[int] = []  # for a notebook, the line of `text` on which each cell starts
    # For a text file whose code had to be moved about, the student's line number for each line of `text`.
    origins: list[int] = []
    modified: float = 0  # seconds since 1970; it only decides between copies
    imported_as: list[str] = []  # the modules that it stands for, whatever it is called now
    upload: int = 0  # which of the student's uploads it came in; a later one is higher
    joined: dict[str, str] = {}  # for work split over files: the path that gives each answer that it lacks
    attachments: dict[str, bytes] = {}  # the data files that its code names, by their path in the work
    written: dict[str, str] = {}  # the files that its %%writefile cells make
    in_prose: dict[str, Location] = {}  # names defined in a Markdown or raw cell, which never runs
    prose: list[str] = []  # the text of its Markdown and raw cells, which may hold a written answer

    def location(self, line: int) -> Location:
        """Returns the place that the student knows, for a line of `text`."""
        if self.origins:
            return Location(file=self.path, line=self.origins[min(max(line, 1), len(self.origins)) - 1])
        if cell := bisect_right(self.cell_starts, line):
            return Location(file=self.path, cell=cell, line=line - self.cell_starts[cell - 1] + 1)
        return Location(file=self.path, line=line)
