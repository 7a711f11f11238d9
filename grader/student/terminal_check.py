"""`grade check`: once, or again at every save."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from grader.errors import UserError
from grader.reports.terminal import progress
from grader.results.student import StudentResult
from grader.student.checking import Checker
from grader.student.delivery import Delivery
from grader.student.work import SUFFIXES, Selection
from grader.submission.locate import locate


def check_once(selection: Selection, checker: Checker, delivery: Delivery) -> StudentResult:
    ids, work = selection.read()
    with progress(len(ids), "Checking") as advance:
        result = checker.check([selection.course.task(name) for name in ids], work, advance)
    delivery.send(result)
    return result


def check_on_save(selection: Selection, checker: Checker, delivery: Delivery) -> None:
    """Runs until it is interrupted. After the first check, it grades only what has changed."""
    course, task = selection.course, cache(selection.course.task)
    checked: dict[str, list[str]] = {}
    selection.read()  # wrong use ends the command now; later it is only reported
    for _ in _saves(selection.paths):
        try:
            ids, work = selection.read()
            found = {name: locate(work.files, name, course.catalogue) for name in ids}
            texts = {n: [f.text for f in (at.file, *at.siblings)] if at else [] for n, at in found.items()}
            if not (changed := [name for name in ids if texts[name] != checked.get(name)]):
                continue
            with progress(len(changed), "Checking") as advance:
                result = checker.check([task(name) for name in changed], work, advance)
            checked = texts
            delivery.send(result)
        except UserError as error:
            print(error, file=sys.stderr)
        print("\nWatching for changes. Ctrl+C stops.\n", file=sys.stderr, flush=True)


def _saves(paths: list[Path]) -> Iterator[None]:
    """Yields once as soon as it is watching, so that no save is missed, and then after each save."""
    import watchfiles

    # A file's folder, because many editors save by replacing the file.
    folders = {path if path.is_dir() else path.parent for path in paths}
    batches = watchfiles.watch(
        *folders,
        watch_filter=lambda _, path: path.endswith((*SUFFIXES, ".md")),
        recursive=any(path.is_dir() for path in paths),
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for number, changes in enumerate(batches):
        if changes or number == 0:
            yield
