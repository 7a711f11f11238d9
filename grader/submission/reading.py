"""Reads one student's files, folders and zips as text. Every file is either kept or listed with a reason."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.submission.entries import FileEntry, disk_entry
from grader.submission.files import SourceFile
from grader.submission.magics import restore_colab_cells
from grader.submission.notebooks import notebook_source
from grader.submission.survey import MB, Refused, file_format, survey

MAX_CODE_BYTES = 1 * MB  # in one script or notebook
MAX_TOTAL_CODE_BYTES = 5 * MB


@dataclass
class Work:
    files: list[SourceFile] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a path, and why it was not read


def read_paths(paths: Sequence[Path]) -> Work:
    """Raises UserError for a path that does not exist, and for work past a limit."""
    entries: list[FileEntry] = []
    for path in dict.fromkeys(paths):
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        entry = disk_entry(path.resolve())
        # A name may not start with a dot, which would hide it.
        shown = path.name if path.is_absolute() or path.as_posix().startswith(".") else path.as_posix()
        if entry.kind == "folder" and (len(paths) == 1 or not shown or shown.startswith(".")):
            entries += entry.children()
        else:
            entries.append(replace(entry, name=shown))
    return read_entries(entries)


def read_entries(entries: Iterable[FileEntry]) -> Work:
    work = Work()
    code = 0
    taken: set[str] = set()
    for path, entry, reason in survey(entries):
        if reason:
            work.skipped.append((path, reason))
            continue
        while path in taken:  # a zip can hold one name twice
            path = str(PurePosixPath(path).with_stem(f"{PurePosixPath(path).stem} ({len(taken)})"))
        taken.add(path)
        try:
            work.files.append(_source(path, entry))
        except UserError as error:
            work.skipped.append((path, str(error)))
            continue
        code += len(work.files[-1].text)
        if code > MAX_TOTAL_CODE_BYTES:
            raise Refused(f"The work holds more than {MAX_TOTAL_CODE_BYTES // MB} MB of code.")
    return work


def _source(path: str, entry: FileEntry) -> SourceFile:
    content = entry.read()
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # A stray byte is nearly always an accent in a comment.
    text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if file_format(entry) == "ipynb" or re.match(r'\s*\{\s*"(?:cells|nbformat|metadata)"', text):
        file = notebook_source(path, text)
    elif "\0" in text:
        raise UserError("it is not text")
    else:
        file = SourceFile(path=path, text=text)
    if len(file.text) > MAX_CODE_BYTES:
        raise UserError(f"it holds more than {MAX_CODE_BYTES // MB} MB of code")
    if not file.cell_starts:
        file.text = restore_colab_cells(re.sub(r"\r\n?", "\n", text))
    file.modified = entry.modified
    return file
