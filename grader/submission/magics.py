"""IPython's additions to Python, rewritten line for line so that line numbers stay true."""

import re
from collections.abc import Iterable

_WRAPPER = re.compile(r"(?P<target>[\w, ]+=\s*)?%time\s+(?P<code>\S.*)")
_RUN = re.compile(r"%run\s+(?:-\w\s+)*[\"']?(?:\S*/)?(?P<module>[^\W\d]\w*)(?:\.py|\.ipynb)?[\"']?\s*$")
_MAGIC = re.compile(r"[%!?]|[\w, ]+=\s*[%!]|[\w.*]+\?\??\s*$|(?:pip3?|conda|mamba) +install\b")
_CELL_MAGIC = re.compile(r"\s*(?:#.*\n\s*)*%%(?P<name>\w+)(?P<arguments>.*)")
_RUN_THEIR_BODY = {"time", "capture", "prun"}
# The first cell of a notebook for Colab keeps a whole handout under this name, which is no student's work.
ARCHIVE_NAME = "TADPOLE_FILES"
_ARCHIVE = re.compile(rf'(?m)^{ARCHIVE_NAME} = ".*$')
_WRITE_A_FILE = {"writefile", "file"}


def python_for_line(line: str) -> str | None:
    """Returns the Python that stands in for a magic or a shell line, and None for any other line."""
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if wrapper := _WRAPPER.match(code):
        return f"{indent}{wrapper['target'] or ''}{wrapper['code']}"
    if run := _RUN.match(code):
        return f"{indent}from {run['module']} import *"
    return f"{indent}pass" if _MAGIC.match(code) else None


def holds_python(cell: str) -> bool:
    """Returns False for a cell such as %%bash, whose body is in another language or defines nothing."""
    magic = _CELL_MAGIC.match(cell)
    if not magic or magic["name"] in _RUN_THEIR_BODY:
        return True
    return magic["name"] in _WRITE_A_FILE and magic["arguments"].strip(" \"'").endswith(".py")


def without_archive(code: str) -> str:
    return _ARCHIVE.sub("", code)


def written_files(cells: Iterable[str]) -> dict[str, str]:
    """Returns the text of each file that the %%writefile cells among these would make, by its path."""
    files: dict[str, str] = {}
    for cell in cells:
        magic = _CELL_MAGIC.match(cell)
        if magic and magic["name"] in _WRITE_A_FILE:
            option, path = re.findall(r"^(-a +|--append +)?(.*)", magic["arguments"].strip())[0]
            path = path.strip("\"'")
            body = cell[magic.end() + 1 :].rstrip("\n") + "\n"
            files[path] = files.get(path, "") + body if option else body
    return files
