"""Which of a student's files to read, and which exercises to check them for."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from grader.course.course import Course
from grader.errors import UserError
from grader.locations import PACKAGE
from grader.submission.attachments import attach, is_data
from grader.submission.entries import disk_entry
from grader.submission.files import SourceFile
from grader.submission.locate import locate
from grader.submission.reading import Work, read_paths

SUFFIXES = (".py", ".ipynb", ".qmd", ".Rmd")
_IMPORT = re.compile(r"^[ \t]*(?:from|import|%run)[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Selection:
    course: Course
    named_ids: list[str]
    named_paths: list[Path]

    @classmethod
    def parse(cls, course: Course, targets: Sequence[str]) -> Self:
        """Sorts arguments into ids and paths. An id wins over a folder of its name, written ./w1."""
        known = {name.casefold() for name in course.ids}
        ids: list[str] = []
        paths = []
        for target in targets:
            words = target.replace(",", " ").split()
            if known.issuperset(word.casefold() for word in words):
                ids += words
            elif Path(target).exists() or re.search(r"[./\\]", target):
                paths.append(Path(target))
            else:
                ids += words
        return cls(course, course.select(ids) if ids else [], paths)

    @property
    def paths(self) -> list[Path]:
        if self.named_paths:
            return self.named_paths
        if folder := exercises_folder(self.course):
            return [folder]
        if here := sorted(path for path in Path().iterdir() if path.suffix in SUFFIXES):
            return here
        raise UserError(
            "There is no work to check here. Name a file or a folder, go to your copy of the course, "
            "or make one with `grade handout DIR`."
        )

    def read(self) -> tuple[list[str], Work]:
        """Returns the exercises to check, and the files to check them on."""
        paths, work = list(dict.fromkeys(map(_as_shown, self.paths))), Work()
        for path in paths:
            part = read_paths([path])
            prefix = f"{path.as_posix()}/" if path.is_dir() and path.name and not path.is_absolute() else ""
            work.files += [file.model_copy(update={"path": prefix + file.path}) for file in part.files]
            work.skipped += [(prefix + name, reason) for name, reason in part.skipped]
        ids = self.named_ids or (self._answered(work) if self.named_paths else self.course.select())
        for folder in dict.fromkeys(path.parent for path in paths if path.is_file()):
            work.files += imported_neighbours(work.files, folder)
            attach_neighbours(work.files, folder)
        return ids, work

    def _answered(self, work: Work) -> list[str]:
        catalogue = self.course.catalogue
        if ids := [name for name in catalogue if locate(work.files, name, catalogue)]:
            return ids
        unread = "".join(f" {path} was not read: {reason}." for path, reason in work.skipped[:3])
        raise UserError(
            f"Nothing in {', '.join(map(str, self.named_paths))} answers an exercise. "
            f"A file's name should start with its exercise's id: {', '.join(catalogue)}.{unread}"
        )


def exercises_folder(course: Course) -> Path | None:
    """Gives the folder of the student's files, unless it is only the stubs inside an installed package."""
    folder = course.folder / "exercises"
    return folder if folder.is_dir() and not folder.is_relative_to(PACKAGE) else None


def imported_neighbours(files: Sequence[SourceFile], folder: Path) -> list[SourceFile]:
    """Returns the files in `folder` that these import, directly or not."""
    seen = {Path(file.path).stem for file in files}
    found, waiting = [], list(files)
    while waiting:
        for module in sorted(set(_IMPORT.findall(waiting.pop().text)) - seen):
            seen.add(module)
            candidates = [path for suffix in SUFFIXES if (path := folder / (module + suffix)).is_file()]
            for file in read_paths(candidates[:1]).files:
                file.modified = 0  # never the newer copy of a file that was named
                found.append(file)
                waiting.append(file)
    return found


def attach_neighbours(files: Sequence[SourceFile], folder: Path) -> None:
    """Gives these files the data that they name, from `folder` and the folders directly inside it."""
    paths = [*folder.glob("*.*"), *folder.glob("[!.]*/*.*")]
    entries = {path.relative_to(folder).as_posix(): disk_entry(path) for path in sorted(paths)}
    attach(files, {path: entry for path, entry in entries.items() if is_data(entry)})


def _as_shown(path: Path) -> Path:
    """Makes a path relative to the current folder if it lies inside it, so that editors can follow it."""
    full = Path(os.path.abspath(path))  # noqa: PTH100 (resolve() would follow links)
    return full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full
