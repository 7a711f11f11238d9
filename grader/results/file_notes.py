"""Lists what became of each file of a submission."""

from collections.abc import Iterable

from grader.results.exercise import ExerciseResult
from grader.results.student import FileNote
from grader.submission.reading import Work


def file_notes(work: Work, exercises: Iterable[ExerciseResult]) -> list[FileNote]:
    """Lists the files that were graded, and then those that could not be read."""
    served: dict[str, list[str]] = {}
    for exercise in exercises:
        for path in dict.fromkeys(exercise.files):
            served.setdefault(path, []).append(exercise.id)
    notes = [FileNote(path=path, graded=True, note=", ".join(ids)) for path, ids in served.items()]
    skipped = [(path, reason) for path, reason in work.skipped if not path.endswith("/")]
    return notes + [FileNote(path=path, graded=False, note=reason) for path, reason in skipped]
