"""Turns a Jupyter notebook into a script that remembers where each cell starts."""

import json
import re

from grader.errors import UserError
from grader.submission.files import SourceFile
from grader.submission.magics import holds_python


def notebook_source(path: str, content: str) -> SourceFile:
    lines: list[str] = []
    starts = []
    for cell in _cells(content):
        starts.append(len(lines) + 1)
        lines += _cell_lines(cell) or [""]
    return SourceFile(path=path, text="\n".join(lines) + "\n", cell_starts=starts)


def _cells(content: str) -> list[object]:
    # Plain JSON, not nbformat: Colab's notebooks often fail its validation.
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError("it is not a notebook, or is damaged: save it again from Jupyter") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    raise UserError("it is not a notebook: it has no cells")


def _cell_lines(cell: object) -> list[str]:
    if not isinstance(cell, dict):
        return []
    source = cell.get("source", cell.get("input"))  # version 3 kept code in `input`
    text = "".join(
        part for part in (source if isinstance(source, list) else [source]) if isinstance(part, str)
    )
    text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())
    lines = text.split("\n")
    match cell.get("cell_type"):
        case "code" if holds_python(text):
            # Jupyter runs a cell that is indented as a whole.
            first = next((line for line in lines if line.strip()[:1] not in ("", "#")), "")
            return [line.removeprefix(first[: len(first) - len(first.lstrip())]) for line in lines]
        case "markdown" | "heading":
            # Only what may be a title is kept, as a comment: it can name an exercise.
            titles = [line for number, line in enumerate(lines) if line.startswith("#") or number == 0]
            return ["# " + re.sub(r"<[^<>]*>|\0", "", title[:200]) for title in titles]
    return []
