"""What a platform's download says of one upload."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.submission.entries import Entry


@dataclass
class Upload:
    """Files that one student handed in at one time."""

    student: str  # what to call the student's folder, before it is made safe
    source: Sequence[Entry]  # as the download has them, the platform's receipts included
    files: Sequence[Entry]  # under the student's own names
    index: Entry | None = None  # the platform's list of the whole class
    name: str = ""
    platform_id: str = ""
    identity: str = ""  # tells apart two students with the same `student`
    attempt: str = ""  # equal for the uploads of one attempt
    submitted: datetime | None = None  # without a zone where the platform gives none
    late: bool | None = None
    feedback_path: str = ""
    notes: list[str] = field(default_factory=list)


def unprefixed(entry: Entry, name: str | None) -> list[Entry]:
    """A file under its own name. A folder with no name of its own stands for what it holds."""
    return [replace(entry, name=name or ("." if entry.kind == "folder" else entry.name))]
