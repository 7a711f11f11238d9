"""What a platform's download says of one upload."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.submission.entries import FileEntry


@dataclass
class Upload:
    """Files that one student handed in at one time."""

    student: str  # what to call the student's folder, before it is made safe
    source: Sequence[FileEntry]  # as the download has them, the platform's receipts included
    files: Sequence[FileEntry]  # under the student's own names
    index: FileEntry | None = None  # the platform's list of the whole class
    name: str = ""
    platform_id: str = ""
    identity: str = ""  # tells apart two students with the same `student`
    attempt: str = ""  # equal for the uploads of one attempt
    submitted: datetime | None = None  # without a zone where the platform gives none
    late: bool | None = None
    feedback_path: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Platform:
    title: str
    uploads: Callable[[Sequence[FileEntry]], Iterator[Upload]]  # picks its own from the top of a download
    loose_pattern: bool = False  # its names can match another platform's, so it loses a tie
    shared_ids: bool = False  # it gives the institution's ids or logins, which other gradebooks may hold
    squashed_names: bool = False  # its download writes "Student One" as onestudent


def unprefixed(entry: FileEntry, name: str | None) -> list[FileEntry]:
    """A file under its own name. A folder with no name of its own stands for what it holds."""
    return [replace(entry, name=name or ("." if entry.kind == "folder" else entry.name))]
