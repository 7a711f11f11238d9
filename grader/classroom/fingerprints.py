"""Fingerprints of a student's own text, by copydetect's token filter and winnowing."""

import re
from collections.abc import Collection, Mapping
from itertools import groupby
from types import ModuleType
from zlib import crc32

from grader.libraries import module_alone
from grader.results.stored import Passage
from grader.results.student import TextRun

MAX_CHARACTERS = 20_000  # of one answer; the rest is not compared
GRAM = 25
WINDOW = 8
EXCERPT_LINES = 60
_CONTEXT = 2  # lines shown to either side of shared text
# An answer is a copy of the reference if it has this share of the reference's text, in one view. A short
# solution leaves little room to differ, so each rule also needs the reference to have so many characters.
_COPIED = [("words", 0.8, 400), ("words", 0.98, 150), ("shape", 0.95, 400)]


class Fingerprinter:
    """Leaves out the stub's lines, and whatever a right answer has in common with the reference."""

    def __init__(self, stub: str, solution: str) -> None:
        self._stub_lines = {_squeezed(line) for line in stub.splitlines()}
        own = self._own_text(solution)
        self._expected = {gram for view in _views(own).values() for gram in _grams(view)}
        self._reference = {name: _grams(view) for name, view in _views(_bare(own)).items()}

    def passage(self, text: str) -> Passage:
        import numpy as np

        own = self._own_text(text)
        prints = {
            name: sorted(
                set(_copydetect().winnow(np.array(_grams(view)), WINDOW)[0].tolist()) - self._expected
            )
            for name, view in _views(own).items()
            if len(view) >= GRAM
        }
        return Passage(text=own, prints=prints, copies_reference=self._copies_reference(own))

    def _copies_reference(self, own: str) -> bool:
        views = {name: set(_grams(view)) for name, view in _views(_bare(own)).items()}
        for name, least, length in _COPIED:
            reference, grams = self._reference[name], views[name]
            starts = (at for at, gram in enumerate(reference) if gram in grams)
            covered = {place for at in starts for place in range(at, at + GRAM)}
            if len(reference) >= length and len(covered) >= least * (len(reference) + GRAM - 1):
                return True
        return False

    def _own_text(self, text: str) -> str:
        lines = (
            line for line in text.splitlines() if line.strip() and _squeezed(line) not in self._stub_lines
        )
        return "\n".join(lines)[:MAX_CHARACTERS]


def marked_lines(passage: Passage, shared: Mapping[str, Collection[int]]) -> list[list[TextRun]]:
    """Gives the lines that hold these fingerprints, which are listed by view, and a few around them."""
    marked = [False] * len(passage.text)
    for name, view in _views(passage.text).items():
        starts = [at for at, gram in enumerate(_grams(view)) if gram in shared.get(name, ())]
        places = _places(passage.text, name) if starts else []
        for at in starts:
            first, end = places[at], places[at + GRAM - 1] + 1
            marked[first:end] = [True] * len(marked[first:end])
    lines = []
    for line in re.finditer(r".+", passage.text):
        indent = line.end() - len(line[0].lstrip())
        runs = groupby(range(*line.span()), key=lambda at, indent=indent: marked[at] and at >= indent)  # type: ignore[misc]
        lines.append([TextRun(text="".join(passage.text[at] for at in run), shared=on) for on, run in runs])
    hits = [row for row, runs in enumerate(lines) if any(run.shared for run in runs)]
    rows = sorted(
        {row + step for row in hits for step in range(-_CONTEXT, _CONTEXT + 1)} & {*range(len(lines))}
    )
    gap, shown = [TextRun(text="\N{HORIZONTAL ELLIPSIS}", shared=False)], rows[:EXCERPT_LINES]
    found = []
    for row in shown:
        found += [lines[row]] if row + 1 in shown or row + 1 == len(lines) else [lines[row], gap]
    return found


def _places(text: str, view: str) -> list[int]:
    """Gives, for each character of a view, where it stands in the text."""
    if view == "words":
        return [found.start() for found in re.finditer(r"\S", text)]
    import numpy as np

    # Each offset is a place in the view, and how many characters had been left out before the token there.
    shape, offsets = _copydetect().filter_code(text, "", language="python")
    places = np.arange(len(shape))
    following = np.searchsorted(offsets[1:, 0], places)
    left_out = np.append(offsets[1:, 1], len(text) + 1 - len(shape))[following]
    return np.clip(places + left_out, 0, len(text) - 1).tolist()


def _grams(view: str) -> list[int]:
    # The library's own hash is salted in each process, so it could not be kept for a rerun.
    return [crc32(view[at : at + GRAM].encode()) for at in range(len(view) - GRAM + 1)]


def _views(text: str) -> dict[str, str]:
    """Gives the code's shape, which survives renaming, and its very words, comments included."""
    return {"shape": _copydetect().filter_code(text, "", language="python")[0], "words": _squeezed(text)}


def _bare(text: str) -> str:
    """Leaves out comments and docstrings, and writes all quotes alike, since a copy changes those first."""
    return re.sub(r'(?s:""".*?""")|#.*', "", text.replace("'", '"'))


def _copydetect() -> ModuleType:
    return module_alone("copydetect.utils")  # the package imports pyplot


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)
