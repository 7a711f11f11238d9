"""Turns an exception from a student's code into a short message, a place and a hint."""

import traceback

from grader.sandbox.inside.loader import NotDefined, Workspace
from grader.sandbox.inside.spellings import modern_spelling
from grader.submission.files import Location, SourceFile

MAX_MESSAGE = 400

_NO_FILES = "The grader passes the data to your function, so work from its argument and read no file."
_EXPLAINED: list[tuple[type[BaseException], str, str]] = [
    (SystemExit, "Your code called exit().", "Return a value instead."),
    (EOFError, "Your code waits for input(), and nobody is there to type.", "Take the call out."),
    (RecursionError, "Your code calls itself without end.", "Look for a function that uses its own name."),
    (MemoryError, "Your code ran out of memory.", "Look for shapes that broadcast into a huge array."),
    (NotImplementedError, "This is not written yet.", ""),
]
# A library may raise these for reasons of its own, so the student's line must show the cause.
_OWN_DOING: dict[type[BaseException], str] = {NotImplementedError: "NotImplementedError", EOFError: "input"}


def describe(error: BaseException, workspace: Workspace) -> tuple[str, Location | None, str]:
    file, line = _place(error, workspace)
    location = file.location(line) if file else None
    source = "".join(file.text.split("\n")[line - 1 : line]) if file else ""
    text = _text(error)
    if getattr(error, "plain", False) is True or isinstance(error, NotDefined):
        return _shortened(text), location, ""
    for kind, message, hint in _EXPLAINED:
        if isinstance(error, kind) and _OWN_DOING.get(kind, "") in source:
            return message, location, hint
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return _shortened(message), location, modern_spelling(message, source) or _hint(error)


def _place(error: BaseException, workspace: Workspace) -> tuple[SourceFile | None, int]:
    """The innermost line that is the student's own."""
    files = {file.path: file for file in reversed(workspace.files)}
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((str(error.filename), error.lineno or 0))
    return next(((files[path], line) for path, line in reversed(places) if path in files and line), (None, 0))


def _text(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:  # the student's own __str__
        return ""


def _shortened(message: str) -> str:
    # PyTensor follows its message with a dump of the graph.
    words = " ".join(message.partition("\nApply node that caused")[0][: 10 * MAX_MESSAGE].split())
    words = "".join(character for character in words if character.isprintable())
    return words if len(words) <= MAX_MESSAGE else words[: MAX_MESSAGE - 1] + "…"


def _hint(error: BaseException) -> str:
    match error:
        case FileNotFoundError() | PermissionError():
            return _NO_FILES
        case ModuleNotFoundError():
            return "If it is a file of yours, hand it in too. Otherwise keep to the course's packages."
        case ValueError() if "`shape` parameter must be" in _text(error):
            return "PyMC takes a plain int there, and no NumPy integer. Wrap the number in int(...)."
        case NameError():
            return "Define or import it at the top level of this file, outside `if __name__ == ...`."
    return ""
