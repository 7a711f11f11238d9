"""Remembers which line of a student's files made each PyTensor variable.

PyTensor can keep a whole stack for every variable (`tag.trace`), but it reads source files to do so, and
a variable made deep inside PyMC runs out of frames before it reaches the student's. One line is enough.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from pytensor.graph.basic import Apply, Variable


@contextmanager
def recording_lines(paths: Collection[str]) -> Iterator[None]:
    """Tags every tensor that is computed in this block with the innermost running line of one of `paths`."""
    original, own = Apply.__init__, frozenset(paths)

    def create(node: Apply, *arguments: Any, **keywords: Any) -> None:
        original(node, *arguments, **keywords)
        if hasattr(node.op, "impl"):  # PyTensor makes an operation on scalars only to learn its type
            return
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename not in own:
            frame = frame.f_back
        if frame:
            for variable in node.outputs:
                if line_of(variable) is None:  # a copy, as `pm.observe` makes, keeps its original's line
                    variable.tag.student_line = frame.f_code.co_filename, frame.f_lineno

    Apply.__init__ = create
    try:
        yield
    finally:
        Apply.__init__ = original


def line_of(variable: Variable) -> tuple[str, int] | None:
    """Returns the file's path and the line of its text, or None if no student code made the variable."""
    return getattr(variable.tag, "student_line", None)
