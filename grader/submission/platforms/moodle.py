"""Moodle: `<name>_<participant number>_assignsubmission_file`, as a folder or before a file's name."""

import re
from collections.abc import Iterator, Sequence

from grader.submission.entries import FileEntry
from grader.submission.uploads import Platform, Upload, unprefixed

_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<number>\d*)_)?assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def uploads(entries: Sequence[FileEntry]) -> Iterator[Upload]:
    for entry in entries:
        if match := _NAME.fullmatch(entry.name):
            name, number = match["name"].replace("_", " "), match["number"] or ""
            yield Upload(
                student=f"{name}_{number}" if number else name,
                source=[entry],
                files=unprefixed(entry, match["file"]),
                name=name,
                platform_id=number,
                feedback_path=f"{name}_{number}_assignsubmission_file_/feedback.html" if number else "",
            )


PLATFORM = Platform("Moodle", uploads)
