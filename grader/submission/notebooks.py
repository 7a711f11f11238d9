"""Turns a notebook into a script that remembers where each line came from.

A notebook is Jupyter's JSON, or a text that Jupytext reads: Quarto, R Markdown, MyST, Markdown, or a
script whose cells start with `# %%`.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from grader.errors import UserError
from grader.submission.files import Location, SourceFile
from grader.submission.magics import holds_python, without_archive, written_files

MAX_TEXT_LINES = 20_000  # Jupytext's time grows with the square of the length

_DEFINED = re.compile(r"[\s`]*(?:def +(\w+) *\(|(\w+) *=(?!=)|with .*\bModel\(.* as (\w+) *:)")
_CELL_KINDS = ("code", "markdown", "raw", "heading")
_MAX_PROSE_CELL, _MAX_PROSE_CELLS = 8000, 100
_LOOK_AHEAD = 50  # lines between two cells of a text: fences, options and blank lines


@dataclass(frozen=True)
class Cell:
    kind: str  # one of `_CELL_KINDS`, unless the cell is blank
    text: str


def notebook_source(path: str, content: str) -> SourceFile:
    """Reads a Jupyter notebook, whose places are given by cell and line."""
    cells = list(map(_cell, _json_cells(content)))
    file = SourceFile(path=path, text="", written=written_files(_code(cells)), prose=_prose(cells))
    lines: list[str] = []
    for number, cell in enumerate(cells, 1):
        file.cell_starts.append(len(lines) + 1)
        lines += [line for _, line in _kept_lines(cell)] or [""]
        for name, offset in _defined_in_prose(cell).items():
            file.in_prose[name] = Location(file=path, cell=number, line=offset + 1)
    file.text = "\n".join(lines) + "\n"
    return file


def text_notebook_source(path: str, text: str, jupytext_format: str) -> SourceFile:
    """Reads a notebook that is kept as text, whose places are the lines of that text."""
    original = text.split("\n")
    if len(original) > MAX_TEXT_LINES:
        raise UserError(f"it has more than {MAX_TEXT_LINES:,} lines")
    cells = _text_cells(text, jupytext_format)
    if not any(holds_python(code) for code in _code(cells)):
        raise UserError("it has no cell of Python code")
    file = SourceFile(path=path, text="", written=written_files(_code(cells)), prose=_prose(cells))
    lines: list[str] = []
    position = 0
    for cell in cells:
        numbers = []
        for line in cell.text.split("\n"):
            # Jupytext adds or removes a comment sign at the start of a line, and changes nothing else.
            ahead = range(position, min(position + _LOOK_AHEAD, len(original)) if line.strip() else 0)
            found = next((at for at in ahead if original[at].rstrip().endswith(line.strip())), None)
            position = position if found is None else found + 1
            numbers.append(max(position, 1))
        file.cell_starts.append(len(lines) + 1)
        for offset, line in _kept_lines(cell) or [(0, "")]:
            lines.append(line)
            file.origins.append(numbers[offset])
        for name, offset in _defined_in_prose(cell).items():
            file.in_prose[name] = Location(file=path, line=numbers[offset])
    file.text = "\n".join(lines) + "\n"
    return file


def markdown_format(text: str) -> str:
    """Returns Jupytext's name for the way that a Markdown text fences its code."""
    if "{code-cell}" in text:
        return "md:myst"
    return "Rmd:rmarkdown" if re.search(r"(?m)^\s*```+ *\{python", text) else "md:markdown"


def _text_cells(text: str, jupytext_format: str) -> list[Cell]:
    import jupytext

    # A header can name a format for which Jupytext starts another program, so it must not see one.
    headless = re.sub(r"(?m)^(# ?)?---+ *$", "", text)
    try:
        return list(map(_cell, jupytext.reads(headless, jupytext_format).cells))
    except Exception as error:  # it has no one class for text that it cannot read
        raise UserError(f"its cells cannot be told apart ({type(error).__name__})") from error


def _json_cells(content: str) -> list[object]:
    # Plain JSON, not nbformat: Colab's notebooks often fail its validation.
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        if re.search(r"(?m)^<{7} ", content):
            raise UserError(
                "it is damaged by a merge conflict: in a text editor, keep one side of each part between "
                "<<<<<<< and >>>>>>>, and delete those marks"
            ) from error
        raise UserError("it is not a notebook, or is damaged: save it again from Jupyter") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    raise UserError("it is not a notebook: it has no cells")


def _cell(cell: object) -> Cell:
    if not isinstance(cell, dict):
        return Cell("", "")
    source = cell.get("source", cell.get("input"))  # version 3 kept code in `input`
    text = "".join(
        part for part in (source if isinstance(source, list) else [source]) if isinstance(part, str)
    )
    text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())
    kind = str(cell.get("cell_type")).strip().casefold()
    if kind not in _CELL_KINDS and text.strip():  # it could be code, which must not be dropped in silence
        raise UserError("it is damaged, with a cell of no known type: save it again from Jupyter")
    return Cell(kind, without_archive(text))


def _code(cells: Iterable[Cell]) -> list[str]:
    return [cell.text for cell in cells if cell.kind == "code"]


def _prose(cells: Iterable[Cell]) -> list[str]:
    """Leaves out pasted images, which would fill the room."""
    texts = (re.sub(r"data:image/\S+", "", c.text).strip() for c in cells if c.kind in ("markdown", "raw"))
    return [text[:_MAX_PROSE_CELL] for text in texts if text][-_MAX_PROSE_CELLS:]


def _kept_lines(cell: Cell) -> list[tuple[int, str]]:
    """Returns the lines that a cell adds to the script, each with its offset in the cell."""
    lines = cell.text.split("\n")
    match cell.kind:
        case "code" if holds_python(cell.text):
            # Jupyter runs a cell that is indented as a whole.
            first = next((line for line in lines if line.strip()[:1] not in ("", "#")), "")
            indent = first[: len(first) - len(first.lstrip())]
            return list(enumerate(line.removeprefix(indent) for line in lines))
        case "markdown" | "heading":
            # Only what may be a title is kept, as a comment: it can name an exercise.
            titles = [(at, line) for at, line in enumerate(lines) if line.startswith("#") or at == 0]
            return [(at, "# " + re.sub(r"<[^<>]*>|\0", "", title[:200])) for at, title in titles]
    return []


def _defined_in_prose(cell: Cell) -> dict[str, int]:
    lines = cell.text.split("\n") if cell.kind in ("markdown", "raw") else []
    matches = ((offset, _DEFINED.match(line[:200])) for offset, line in enumerate(lines))
    return {"".join(match.groups("")): offset for offset, match in matches if match}
