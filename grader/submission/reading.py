"""Reads one student's files, folders and zips as text. Every file is either kept or listed with a reason."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.submission.entries import MB, Entry, Refused, disk_entry, folder_entries, is_junk, zip_entries
from grader.submission.files import SourceFile
from grader.submission.magics import restore_colab_cells
from grader.submission.notebooks import notebook_source

MAX_FILES = 5000
MAX_FILE_BYTES = 100 * MB  # a notebook with its outputs, or a zip
MAX_TOTAL_BYTES = 300 * MB  # of the scripts, notebooks and zips, unpacked
MAX_CODE_BYTES = 1 * MB  # in one script or notebook
MAX_TOTAL_CODE_BYTES = 5 * MB
MAX_ZIP_DEPTH = 3

_KIND = re.compile(r"\.(py|ipynb|zip)(?:\.txt|\.json)?$", re.IGNORECASE)  # editors and browsers add these


@dataclass
class Work:
    files: list[SourceFile] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a path, and why it was not read


def read_paths(paths: Sequence[Path]) -> Work:
    """Raises UserError for a path that does not exist, and for work past a limit."""
    return read_entries(entry for path in paths for entry in _entries(path, alone=len(paths) == 1))


def _entries(path: Path, alone: bool) -> Iterator[Entry]:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    shown = path.name if path.is_absolute() or ".." in path.parts else path.as_posix()
    if path.is_dir():
        yield from folder_entries(path, "" if alone or shown in (".", "..") else f"{shown}/")
    else:
        yield replace(disk_entry(path.resolve(), shown), named=True)


def read_entries(entries: Iterable[Entry]) -> Work:
    work = Work()
    code = 0
    taken: set[str] = set()
    for entry, reason in survey(entries):
        try:
            if reason:
                raise UserError(reason)
            file = _source(entry)
        except UserError as error:
            work.skipped.append((entry.path, str(error)))
            continue
        code += len(file.text)
        if code > MAX_TOTAL_CODE_BYTES:
            raise Refused(f"The work holds more than {MAX_TOTAL_CODE_BYTES // MB} MB of code.")
        while file.path in taken:  # a zip can hold one name twice
            path = PurePosixPath(file.path)
            file.path = str(path.with_stem(f"{path.stem} ({len(taken)})"))
        taken.add(file.path)
        work.files.append(file)
    return work


def survey(entries: Iterable[Entry]) -> Iterator[tuple[Entry, str]]:
    """Each file, those inside zips too, with the reason not to read it, if any. Raises Refused."""
    count = size = 0
    ignored: set[str] = set()

    def visit(entries: Iterable[Entry], prefix: str, depth: int) -> Iterator[tuple[Entry, str]]:
        nonlocal count, size
        for inner in entries:
            entry = replace(inner, path=prefix + inner.path)
            if inner.escapes:
                raise Refused(f"The path {entry.path} leads out of its archive.")
            if folder := _junk_folder(entry):
                if folder not in ignored:
                    ignored.add(folder)
                    yield replace(entry, path=folder), "it is a folder that a tool made"
                continue
            if entry.kind == "link" and entry.archived:
                raise Refused(f"{entry.path} is a link, which an archive may not hold.")
            reason = _reason_to_skip(entry)
            count, size = count + 1, size + (0 if reason else entry.size)
            if count > MAX_FILES:
                raise Refused(f"The work has more than {MAX_FILES} files.")
            if size > MAX_TOTAL_BYTES or (not reason and entry.size > MAX_FILE_BYTES):
                limits = f"{MAX_FILE_BYTES // MB} MB a file and {MAX_TOTAL_BYTES // MB} MB in all"
                raise Refused(f"{entry.path} is past the limits of {limits}, unpacked.")
            if reason or _kind(entry) != "zip":
                yield entry, reason
                continue
            if depth == MAX_ZIP_DEPTH:
                raise Refused(f"{entry.path} is a zip nested more than {MAX_ZIP_DEPTH} deep.")
            try:
                members = zip_entries(entry.read())
            except UserError as error:
                yield entry, str(error)
                continue
            yield from visit(members, f"{entry.path}/", depth + 1) if members else [(entry, "it is empty")]

    return visit(entries, "", 0)


def _junk_folder(entry: Entry) -> str | None:
    parts = entry.path.split("/")
    for depth, part in enumerate([] if entry.named else parts[:-1], 1):
        if is_junk(part):
            return "/".join(parts[:depth]) + "/"
    return f"{entry.path}/" if entry.kind == "ignored" else None


def _kind(entry: Entry) -> str | None:
    match = _KIND.search(entry.path)
    return match[1].lower() if match else None


def _reason_to_skip(entry: Entry) -> str:
    if entry.kind == "link":
        return "it is a link, and links are not followed"
    if PurePosixPath(entry.path).name.startswith("."):
        return "it is a hidden file"
    if not _kind(entry):
        return "it is not a Python script, a notebook or a zip"
    if entry.kind == "special":
        return "it is compressed in an unusual way" if entry.archived else "it is not a regular file"
    return ""


def _source(entry: Entry) -> SourceFile:
    content = entry.read()
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # A stray byte is nearly always an accent in a comment.
    text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if _kind(entry) == "ipynb" or re.match(r'\s*\{\s*"(?:cells|nbformat|metadata)"', text):
        file = notebook_source(entry.path, text)
    elif "\0" in text:
        raise UserError("it is not text")
    else:
        file = SourceFile(path=entry.path, text=restore_colab_cells(re.sub(r"\r\n?", "\n", text)))
    if len(file.text) > MAX_CODE_BYTES:
        raise UserError(f"it holds more than {MAX_CODE_BYTES // MB} MB of code")
    file.modified = entry.modified
    return file
