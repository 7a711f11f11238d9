"""IPython's additions to Python, rewritten line for line so that line numbers stay true."""

import re

_WRAPPER = re.compile(r"(?P<target>[\w, ]+=\s*)?%time\s+(?P<code>\S.*)")
_RUN = re.compile(r"%run\s+(?:-\w\s+)*[\"']?(?:\S*/)?(?P<module>[^\W\d]\w*)(?:\.py|\.ipynb)?[\"']?\s*$")
_MAGIC = re.compile(r"[%!?]|[\w, ]+=\s*[%!]|[\w.*]+\?\??\s*$|(?:pip3?|conda|mamba) +install\b")
_CELL_MAGIC = re.compile(r"\s*(?:#.*\n\s*)*%%(?P<name>\w+)(?P<arguments>.*)")
_RUN_THEIR_BODY = {"time", "capture", "prun"}
_COLAB_CELL = re.compile(r"^(# Commented out IPython magic.*\n)(# %%.*\n(?:#.*(?:\n|\Z))*)", re.MULTILINE)


def python_for_line(line: str) -> str | None:
    """What stands in for a magic or a shell line; None for any other line."""
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if wrapper := _WRAPPER.match(code):
        return f"{indent}{wrapper['target'] or ''}{wrapper['code']}"
    if run := _RUN.match(code):
        return f"{indent}from {run['module']} import *"
    return f"{indent}pass" if _MAGIC.match(code) else None


def holds_python(cell: str) -> bool:
    """False for a cell such as %%bash or %%R, whose body is in another language or defines nothing."""
    magic = _CELL_MAGIC.match(cell)
    if not magic or magic["name"] in _RUN_THEIR_BODY:
        return True
    return magic["name"] == "writefile" and magic["arguments"].strip().endswith(".py")


def restore_colab_cells(script: str) -> str:
    """Colab's .py download comments out the whole body of a %%time cell."""

    def restored(match: re.Match[str]) -> str:
        cell = re.sub(r"(?m)^# ?", "", match[2])
        return match[1] + cell if holds_python(cell) else match[0]

    return _COLAB_CELL.sub(restored, script)
