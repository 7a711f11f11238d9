"""Fingerprints of a student's own text, by copydetect's token filter and winnowing."""

import re
from bisect import bisect_left
from zlib import crc32

from grader.results.stored import Passage

MAX_CHARACTERS = 20_000  # of one answer; the rest is not compared
GRAM = 25
WINDOW = 8
EXCERPT_LINES = 30


class Fingerprinter:
    """Leaves out the stub's lines, and whatever a right answer has in common with the reference."""

    def __init__(self, stub: str, solution: str) -> None:
        self._stub_lines = {_squeezed(line) for line in stub.splitlines()}
        views = _views(self._own_text(solution))
        self._expected = {gram for view in views.values() for gram in _grams(view)}

    def passage(self, text: str) -> Passage:
        import numpy as np
        from copydetect.utils import winnow

        own = self._own_text(text)
        prints = {
            name: sorted(set(winnow(np.array(_grams(view)), WINDOW)[0].tolist()) - self._expected)
            for name, view in _views(own).items()
            if len(view) >= GRAM
        }
        return Passage(text=own, prints=prints)

    def _own_text(self, text: str) -> str:
        lines = (
            line for line in text.splitlines() if line.strip() and _squeezed(line) not in self._stub_lines
        )
        return "\n".join(lines)[:MAX_CHARACTERS]


def excerpt(passage: Passage, other: Passage) -> str:
    """The lines of a passage from the first one that holds a fingerprint which the other has too."""
    lines = passage.text.splitlines()
    shared = {view: {*prints} & {*other.prints.get(view, ())} for view, prints in passage.prints.items()}

    def reaches_shared(count: int) -> bool:
        views = _views("\n".join(lines[:count]))
        return any(prints.intersection(_grams(views[view])) for view, prints in shared.items())

    # A fingerprint can begin a line or two above the one on which it ends.
    start = max(0, bisect_left(range(len(lines)), True, key=reaches_shared) - 3)
    return "\n".join(line[:200] for line in lines[start : start + EXCERPT_LINES])


def _grams(view: str) -> list[int]:
    # The library's own hash is salted in each process, so it could not be kept for a rerun.
    return [crc32(view[at : at + GRAM].encode()) for at in range(len(view) - GRAM + 1)]


def _views(text: str) -> dict[str, str]:
    """The code's shape, which survives renaming, and its very words, comments included."""
    from copydetect.utils import filter_code

    return {"shape": filter_code(text, "", language="python")[0], "words": _squeezed(text)}


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)
