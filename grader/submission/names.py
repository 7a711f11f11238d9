"""Reads from a file's name which copy or version it is, and which module it stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from grader.submission.files import SourceFile

_SUFFIXES = re.compile(r"(?:\.py|\.ipynb|\.txt|\.json)+$")
_COPY_OF = re.compile(r"^(?:copy[ _]of[ _])+")
_COPY_MARK = re.compile(r"(?: ?\((\d+)\)|[- ](\d{1,2})|[-_ ]+copy ?(\d*)|-[0-9a-f]{8}-[0-9a-f-]{27})$")
_SET_ASIDE = {"archive", "backup", "backups", "bak", "draft", "drafts", "old", "older", "scratch", "wip"}
_MEANT = {"corrected", "final", "fixed", "latest", "new", "revised", "submission", "submit", "updated"}
_VERSION = re.compile(r"(?<![a-z])(?:v|version|rev|attempt|try|final)[-_ .]?(\d{1,4})(?!\d)")
_LEADING_ID = re.compile(r"[a-z]+\d+(?![^\W_])")


@lru_cache(maxsize=8192)
def stem(path: str) -> str:
    """Gives the name in lower case, without its folder, its suffixes or Colab's "Copy of"."""
    return _COPY_OF.sub("", _SUFFIXES.sub("", PurePosixPath(path).name.casefold().strip()))


@lru_cache(maxsize=8192)
def original_name(path: str) -> tuple[str, int]:
    """Gives "helpers" and 2 for `helpers (2).py` or `helpers-2.py`."""
    name, number = stem(path), 0
    while (mark := _COPY_MARK.search(name)) and mark.start():
        name, number = name[: mark.start()], max(number, int("".join(mark.groups(""))[:9] or 1))
    return name, number


def name_words(path: str) -> set[str]:
    """Gives the words of a path in lower case, such as "w", "old" and "py" for `W1Old.py`."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path).casefold()))


@lru_cache(maxsize=8192)
def is_set_aside(path: str) -> bool:
    """Tells whether the student called the file, or its folder, a draft or the like."""
    return bool(name_words(path) & _SET_ASIDE)


@lru_cache(maxsize=8192)
def stated_order(path: str) -> tuple[bool, bool, int]:
    """Sorts `w1_old` before `w1`, `w1_v2`, `w1_v10` and `w1_final`, by what the names say in words."""
    number = max(map(int, _VERSION.findall(path.casefold())), default=0)
    return not is_set_aside(path), bool(name_words(path) & _MEANT), number


def _likeliest(files: Sequence[SourceFile]) -> SourceFile:
    def order(file: SourceFile) -> tuple[object, ...]:
        return file.upload, stated_order(file.path), original_name(file.path)[1], file.modified, file.path

    return max(files, key=order)


def find_module(module: str, importer: SourceFile, files: Sequence[SourceFile]) -> SourceFile | None:
    """Finds the student's file that `import module` means, even if a browser or a platform has renamed it."""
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
            return _likeliest([file for file in beside if stem(file.path) == wanted] or beside)
    return None
