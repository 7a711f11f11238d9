"""Files in folders and in zips, seen alike and within limits. Nothing is ever unpacked to disk."""

import calendar
import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Literal

from grader.errors import UserError

MB = 2**20
_JUNK_FOLDERS = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv", "conda-meta"}
_UTF8_NAME = 0x800
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


class Refused(UserError):
    """Nothing of this student's upload is read."""


@dataclass(frozen=True)
class Entry:
    path: str  # with forward slashes
    kind: Literal["file", "link", "ignored", "special"]
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    archived: bool = False
    named: bool = False  # by the user, so it is read wherever it lies

    def read(self) -> bytes:
        """No more than the size that it declares, whatever it really holds."""
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except _UNREADABLE as error:
            reason = "it has a password" if "password" in str(error) else "it is damaged or cannot be read"
            raise UserError(reason) from error

    @property
    def escapes(self) -> bool:
        return self.path.startswith("/") or ".." in self.path.split("/") or bool(re.match(r"\w:/", self.path))


def is_junk(folder: str) -> bool:
    """A folder that tools make: .git, .venv, .ipynb_checkpoints, __MACOSX."""
    return (folder.startswith(".") and folder not in (".", "..")) or folder.casefold() in _JUNK_FOLDERS


def clean_name(name: str) -> str:
    """One spelling for accents, and nothing that a terminal or an encoder would trip on."""
    composed = unicodedata.normalize("NFC", name)
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in composed)


def disk_entry(path: Path, name: str) -> Entry:
    status = path.lstat()
    kind: Literal["file", "link", "ignored", "special"] = "special"
    if stat.S_ISLNK(status.st_mode):
        kind = "link"
    elif stat.S_ISDIR(status.st_mode):
        kind = "ignored"
    elif stat.S_ISREG(status.st_mode):
        kind = "file"
    return Entry(clean_name(name), kind, status.st_size, status.st_mtime, partial(path.open, "rb"))


def folder_entries(folder: Path, prefix: str = "") -> Iterator[Entry]:
    """Links are not followed, and a junk folder is one entry."""
    waiting = [(folder, prefix)]
    while waiting:
        folder, prefix = waiting.pop()
        try:
            children = sorted(folder.iterdir())
            found = [(child, disk_entry(child, prefix + child.name)) for child in children]
        except OSError as error:
            raise Refused(f"The folder {prefix or folder.name} cannot be read: {error.strerror}.") from error
        for child, entry in found:
            if entry.kind == "ignored" and not is_junk(child.name) and not _is_environment(child):
                waiting.append((child, f"{entry.path}/"))
            else:
                yield entry


def _is_environment(folder: Path) -> bool:
    return any(os.access(folder / marker, os.F_OK) for marker in ("pyvenv.cfg", "conda-meta"))


def zip_entries(source: Path | bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except _UNREADABLE as error:
        raise UserError("it is not a zip, or is damaged") from error
    return [_member(archive, info) for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    name = re.sub(r"(?:(?<=/)|^)\./|(?<=/)/", "", name.replace("\\", "/"))
    kind: Literal["file", "link", "special"] = "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
    # The other methods cannot be unpacked a bounded piece at a time.
    if kind == "file" and info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        kind = "special"
    year, month, *rest = info.date_time
    modified = calendar.timegm((year, min(max(month, 1), 12), *rest))
    return Entry(clean_name(name), kind, info.file_size, modified, partial(archive.open, info), archived=True)
