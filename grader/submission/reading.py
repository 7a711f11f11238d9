"""Reads one student's files, folders and zips as text. Every file is either kept or listed with a reason."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.submission.attachments import attach, is_data
from grader.submission.entries import FileEntry, disk_entry
from grader.submission.files import SourceFile
from grader.submission.magics import without_archive
from grader.submission.notebooks import markdown_format, notebook_source, text_notebook_source
from grader.submission.scripts import script_source
from grader.submission.walk import MB, Refused, file_format, is_markdown, is_plain_text, walk

MAX_CODE_BYTES = 1 * MB  # in one script or notebook
MAX_TOTAL_CODE_BYTES = 5 * MB
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the last reads any bytes


@dataclass
class Work:
    files: list[SourceFile] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a path, and why it was not read
    sizes: dict[str, int] = field(default_factory=dict)  # of the files that were not read, by path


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
    data: dict[str, FileEntry] = {}
    for path, entry, reason in walk(entries):
        if not reason and is_plain_text(entry) and not _defines_functions(entry):
            reason = "it is not a Python script, a notebook or a zip"
        if reason:
            data |= {path: entry} if is_data(entry) else {}
            work.skipped.append((path, reason))
            work.sizes[path] = entry.size
            continue
        while path in taken:  # a zip can hold one name twice
            path = str(PurePosixPath(path).with_stem(f"{PurePosixPath(path).stem} ({len(taken)})"))
        taken.add(path)
        try:
            work.files.append(_source(path, entry))
        except UserError as error:
            work.skipped.append((path, str(error)))
            work.sizes[path] = entry.size
            continue
        code += len(work.files[-1].text)
        if code > MAX_TOTAL_CODE_BYTES:
            raise Refused(f"The work holds more than {MAX_TOTAL_CODE_BYTES // MB} MB of code.")
    problems = attach(work.files, data)
    attached = {path for file in work.files for path in file.attachments}
    work.skipped = [(path, problems.get(path, why)) for path, why in work.skipped if path not in attached]
    return work


def _defines_functions(entry: FileEntry) -> bool:
    try:
        return bool(re.search(r"^def \w+\(", _decoded(entry.read()), re.MULTILINE))
    except UserError:
        return True  # so that reading it gives the cause


def _source(path: str, entry: FileEntry) -> SourceFile:
    text = _decoded(entry.read())
    if file_format(entry) == "ipynb" or re.match(r'\s*\{\s*"(?:cells|nbformat|metadata)"', text):
        file = notebook_source(path, text)
    elif "\0" in text:
        raise UserError("it is not text")
    else:
        text = re.sub(r"\r\n?", "\n", text)
        if is_markdown(entry):
            file = text_notebook_source(path, text, markdown_format(text))
        else:
            file = script_source(path, _within_limit(without_archive(text)))
    _within_limit(file.text + "".join(file.written.values()))
    file.modified = entry.modified
    return file


def _decoded(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Code is unlike prose, so how natural a reading looks says nothing: the first that is valid wins.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def _within_limit(code: str) -> str:
    if len(code) > MAX_CODE_BYTES:
        raise UserError(f"it holds more than {MAX_CODE_BYTES // MB} MB of code")
    return code
