"""Turns a class's download into one submission for each student, to be read when its turn comes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from grader.classroom.downloads import sort_download
from grader.errors import UserError
from grader.platforms.base import Upload
from grader.platforms.registry import PLATFORMS
from grader.records import digest
from grader.submission.entries import FileEntry, clean_name
from grader.submission.reading import Work, read_entries
from grader.submission.survey import survey

_UNSAFE = re.compile(r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]|^[. ]|[. ]\Z')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)", re.IGNORECASE)  # on Windows
_MAX_NAME_BYTES = 120
_LISTED = 50


@dataclass
class Submission:
    student: str  # unique whatever the letter case, safe as a folder's name, the same in the next download
    name: str = ""
    platform: str = ""  # empty for a plain folder
    platform_id: str = ""
    submitted: datetime | None = None  # without a zone where the platform gives none
    late: bool | None = None
    feedback_path: str = ""  # what the platform wants a returned report to be called
    notes: list[str] = field(default_factory=list)
    entries: Sequence[FileEntry] = field(default=(), repr=False)
    superseded: Sequence[FileEntry] = field(default=(), repr=False)

    @cached_property
    def problem(self) -> str | None:
        """Why none of it can be graded."""
        try:
            found = list(survey(self.entries))
        except UserError as error:
            return str(error)
        if found and all(file.entry.kind == "link" for file in found):
            return "The work is only a link, and links are not followed. Put the files themselves there."
        return None

    def read(self) -> Work:
        """Raises UserError for work that is refused."""
        work = read_entries(self.entries)
        for entry in self.superseded:
            path = clean_name(entry.name) + "/" * (entry.kind == "folder")
            work.skipped.append((path, "it belongs to an earlier attempt"))
        return work


@dataclass
class ClassDownload:
    submissions: list[Submission]
    notes: list[str]


def read_class(path: Path) -> ClassDownload:
    uploads, unclaimed = sort_download(path)
    people: dict[tuple[str, str, str], list[Upload]] = defaultdict(list)
    for platform, upload in uploads:
        people[upload.student, platform, upload.identity].append(upload)
    if not people:
        *titles, last = (platform.title for platform in PLATFORMS.values())
        raise UserError(
            f"{path} holds no submissions. It should have a subfolder for each student, or be a download "
            f"from {', '.join(titles)} or {last}."
        )
    # Some file systems take Ada and ada for one folder.
    sharing = Counter(_folded(student) for student, _, _ in people)
    submissions = [
        _submission(_folder_name(key, shared=sharing[_folded(key[0])] > 1), key[1], own)
        for key, own in people.items()
    ]
    return ClassDownload(sorted(submissions, key=lambda submission: submission.student), _notes(unclaimed))


def _submission(student: str, platform: str, uploads: list[Upload]) -> Submission:
    newest = max(uploads, key=_age) if len({upload.attempt for upload in uploads}) > 1 else uploads[0]
    current = [upload for upload in uploads if upload.attempt == newest.attempt]
    notes = list(newest.notes)
    if earlier := {upload.attempt for upload in uploads} - {newest.attempt}:
        when = f"{newest.submitted:%Y-%m-%d %H:%M}" if newest.submitted else newest.attempt
        notes.append(f"The newest of {len(earlier) + 1} attempts was graded: that of {when}.")
    returned = next((upload.feedback_path for upload in current if upload.feedback_path), "")
    return Submission(
        student=student,
        name=clean_name(newest.name or ("" if student == newest.student else newest.student)),
        platform=platform,
        platform_id=clean_name(newest.platform_id),
        submitted=newest.submitted,
        late=None if newest.late is None else any(upload.late for upload in current),
        feedback_path=clean_name(returned),
        notes=[clean_name(note) for note in notes],
        entries=[entry for upload in current for entry in upload.files],
        superseded=[e for upload in uploads if upload.attempt != newest.attempt for e in upload.source],
    )


def _age(upload: Upload) -> tuple[float, float, str]:
    """Where the platform's time cannot be read, the files' own times decide."""
    if upload.submitted:
        return upload.submitted.timestamp(), 0, upload.attempt
    files = [file for entry in upload.files for file in entry.children() or [entry]]
    return 0, max((file.modified for file in files), default=0), upload.attempt


def _folded(name: str) -> str:
    return clean_name(name).casefold()


def _folder_name(key: tuple[str, str, str], shared: bool) -> str:
    name = key[0]
    safe = _UNSAFE.sub("_", name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    if safe == name and name and not shared and not _RESERVED.match(name):
        return name
    return f"{safe.replace('.', '_')}-{digest(ascii(key))[:8]}"


def _notes(unclaimed: Sequence[FileEntry]) -> list[str]:
    notes = []
    if any(entry.escapes for entry in unclaimed):
        notes.append("Paths that lead out of the archive were not read.")
    if names := [clean_name(entry.name) for entry in unclaimed if not entry.escapes]:
        more = f"; and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
        notes.append(f"Not graded, as they belong to no student: {'; '.join(names[:_LISTED])}{more}.")
    return notes
