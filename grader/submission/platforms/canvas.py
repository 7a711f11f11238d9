"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file name>`, all in one folder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.submission.entries import FileEntry
from grader.submission.uploads import Platform, Upload, unprefixed

_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
_NAMED = re.compile(rf"(?P<name>[^\sA-Z.-]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_FILE}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{{5}}){_FILE}")


def uploads(entries: Sequence[FileEntry]) -> Iterator[Upload]:
    found = [
        (e, match) for e in entries if (match := _ANONYMOUS.fullmatch(e.name) or _NAMED.fullmatch(e.name))
    ]
    people = {(match["name"], match["id"]) for _, match in found}
    # Other names can look alike, such as s01_2027_11_30.zip: there, one "id" has many names.
    if all(entry.kind == "folder" for entry, _ in found) or len(people) >= 2 * len({id for _, id in people}):
        return
    for entry, match in found:
        # A file's time is that of the download, but attachments are numbered as they arrive.
        dated = replace(entry, modified=60.0 * int(match["attachment"] or 0))
        yield Upload(
            student=f"{match['name']}_{match['id']}",
            source=[entry],
            files=unprefixed(dated, match["file"]),
            name=match["name"],
            platform_id=match["id"],
            late=bool(match["late"]),
            feedback_path=f"{entry.name[: match.start('file')]}feedback.html" if match["file"] else "",
        )


PLATFORM = Platform("Canvas", uploads, loose_pattern=True, squashed_names=True)
