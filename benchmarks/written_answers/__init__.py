"""Synthetic answers to the built-in exercises, each with its true differences from the statement.

A language model wrote and labelled them from the statements alone, in the styles of students and of public
solutions, without sight of the code that compares models or of the generated corpus.

The comment above each function names its exercise and model. A trailing comment labels a mistake:

    a_bar = pm.Normal("a_bar", 0, 10)  # wrong: prior a_bar

`;` separates mistakes, and `|` separates equally true descriptions of one. A label that starts with "also" is
true, but follows from another and need not be told. A label on several lines may be told at any of them, and
one on the `def` line has no line of its own.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.answers import TrueDifference

_HEADING = re.compile(r"^# ([A-Z]\d) (\w+)\n(?=def (\w+))", re.MULTILINE)
_LABELS = re.compile(r" +# wrong: (.*)")


@dataclass(frozen=True)
class WrittenModel:
    name: str
    exercise: str
    model: str
    source: str  # a whole file that defines `model`, without the labels
    differences: tuple[TrueDifference, ...]  # none, if the answer is right


def written_models() -> list[WrittenModel]:
    paths = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [answer for path in paths for answer in _answers(path.read_text(encoding="utf-8"))]


def _answers(text: str) -> Iterator[WrittenModel]:
    shared, *parts = _HEADING.split(text)
    for exercise, model, name, code in zip(*(parts[start::4] for start in range(4)), strict=True):
        source = shared + code.replace(f"def {name}(", f"def {model}(", 1).rstrip() + "\n"
        yield WrittenModel(name, exercise, model, _LABELS.sub("", source), tuple(_differences(source)))


def _differences(source: str) -> Iterator[TrueDifference]:
    simple = (ast.Assign, ast.AugAssign, ast.Expr)
    spans = [range(n.lineno, n.end_lineno + 1) for n in ast.walk(ast.parse(source)) if isinstance(n, simple)]
    lines: dict[str, set[int]] = defaultdict(set)
    for number, line in enumerate(source.split("\n"), 1):
        for label in match[1].split("; ") if (match := _LABELS.search(line)) else ():
            lines[label].update(*(span for span in spans if number in span))
    for label, numbers in lines.items():
        options = (option.partition(" ") for option in label.removeprefix("also ").split(" | "))
        descriptions = frozenset((kind, variable) for kind, _, variable in options)
        yield TrueDifference(descriptions, frozenset(numbers), required=not label.startswith("also "))
