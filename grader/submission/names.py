"""What a file's name says: its exercise, which copy it is, and the module that it stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from grader.submission.files import SourceFile

_SUFFIXES = re.compile(r"(?:\.py|\.ipynb|\.txt|\.json)+$")
_COPY_OF = re.compile(r"^(?:copy[ _]of[ _])+")
_COPY_MARK = re.compile(r"(?: ?\((\d+)\)|[- ](\d{1,2})|[-_ ]+copy ?(\d*)|-[0-9a-f]{8}-[0-9a-f-]{27})$")
_LEADING_ID = re.compile(r"[a-z]+\d+(?![^\W_])")


@lru_cache(maxsize=8192)
def stem(path: str) -> str:
    """The name in lower case, without its folder, its suffixes or Colab's "Copy of"."""
    return _COPY_OF.sub("", _SUFFIXES.sub("", PurePosixPath(path).name.casefold().strip()))


@lru_cache(maxsize=8192)
def original_name(path: str) -> tuple[str, int]:
    """For `helpers (2).py` or `helpers-2.py`: "helpers" and 2."""
    name, number = stem(path), 0
    while (mark := _COPY_MARK.search(name)) and mark.start():
        name, number = name[: mark.start()], max(number, int("".join(mark.groups(""))[:9] or 1))
    return name, number


def newest(files: Sequence[SourceFile]) -> SourceFile:
    """By the time of the last change. Among files that were unpacked together, by the copy's number."""
    latest = max(file.modified for file in files)
    together = [file for file in files if file.modified > latest - 3]
    return max(together, key=lambda file: (original_name(file.path)[1], -len(file.path), file.path))


def find_module(module: str, importer: SourceFile, files: Sequence[SourceFile]) -> SourceFile | None:
    """The student's file that `import module` means, even if a browser or a platform has renamed it."""
    wanted = module.rpartition(".")[2].casefold()
    others = [file for file in files if file is not importer]
    leading = _LEADING_ID.match(wanted)

    def is_named(file: SourceFile) -> bool:
        name = original_name(file.path)[0]
        name = PurePosixPath(file.path).parent.name.casefold() if name == "__init__" else name
        return re.sub(r"[- ]", "_", name) == wanted

    def shares_id(file: SourceFile) -> bool:
        own = _LEADING_ID.match(stem(file.path))
        return bool(leading and own and own[0] == leading[0])

    for fits in (lambda file: module in file.imported_as, is_named, shares_id):
        if found := [file for file in others if fits(file)]:
            folder = PurePosixPath(importer.path).parent.joinpath(*module.split(".")[:-1])
            beside = [file for file in found if PurePosixPath(file.path).parent == folder] or found
            # As in Python, the very name wins over its copies.
            return newest([file for file in beside if stem(file.path) == wanted] or beside)
    return None
