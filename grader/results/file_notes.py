"""What became of each file of a submission."""

from collections.abc import Iterable

from grader.results.student import FileNote
from grader.submission.reading import Work

_UNUSED = "it is not the answer to any exercise that was graded"


def file_notes(work: Work, uses: Iterable[tuple[str, str | None]], list_all: bool = False) -> list[FileNote]:
    """`uses` pairs an exercise with a path. `list_all` adds the unused files and the skipped folders."""
    served: dict[str, list[str]] = {file.path: [] for file in work.files if list_all}
    for exercise, path in dict.fromkeys(uses):
        if path:
            served.setdefault(path, []).append(exercise)
    notes = [
        FileNote(path=path, graded=bool(ids), note=", ".join(ids) or _UNUSED) for path, ids in served.items()
    ]
    skipped = [(path, reason) for path, reason in work.skipped if list_all or not path.endswith("/")]
    return notes + [FileNote(path=path, graded=False, note=reason) for path, reason in skipped]
