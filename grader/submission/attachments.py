"""Gives each script or notebook the data files that were handed in with it and that its code names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.submission.entries import FileEntry
from grader.submission.files import SourceFile
from grader.submission.names import original_name
from grader.submission.walk import MB

MAX_ATTACHED_BYTES = 20 * MB  # for one student, counting a file once for each script that names it

_DATA = re.compile(
    r"\.(csv|tsv|tab|txt|dat|data|json|toml|ya?ml|ini|cfg|np[yz]|nc|pkl|pickle|parquet|feather|xlsx?|dta"
    r"|sqlite|db)$|\.[ct]sv\.gz$",
    re.IGNORECASE,
)
_LISTS_A_FOLDER = re.compile(r"\b(r?glob|listdir|iterdir)\(")


def is_data(entry: FileEntry) -> bool:
    return entry.kind == "file" and not entry.is_junk and bool(_DATA.search(entry.name))


def plain_name(path: str) -> str:
    """Returns a data file's name without its folder, its case, or the mark that a browser adds to a copy."""
    name = PurePosixPath(path.replace("\\", "/"))
    return original_name(name.stem)[0] + name.suffix.casefold()


def attach(files: Sequence[SourceFile], data: Mapping[str, FileEntry]) -> dict[str, str]:
    """Fills in `attachments`. Returns the reason for each file that was named and could not be kept."""
    problems: dict[str, str] = {}
    room = MAX_ATTACHED_BYTES
    for file in files if data else ():
        text, takes_all = file.text.casefold(), bool(_LISTS_A_FOLDER.search(file.text))
        quoted = set(re.findall(r"[\"']([\w -]+)(?=[\"'])", text))  # as in f"{name}.csv"
        for path, entry in data.items():
            names = PurePosixPath(path).name.casefold(), plain_name(path)
            if not (takes_all or any(name in text for name in names) or names[1].split(".")[0] in quoted):
                continue
            if entry.size > room:
                problems[path] = f"the data files that the code names are past {MAX_ATTACHED_BYTES // MB} MB"
                continue
            try:
                file.attachments[path] = entry.read()
                room -= entry.size
            except UserError as error:
                problems[path] = str(error)
    return problems
