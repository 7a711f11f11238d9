"""Stamps, by which a run knows whether the files of the output folder are whole and up to date."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.records import Record, digest
from grader.reports.summary import StudentSummary
from grader.results.roster import Person
from grader.versions import reporting_version


class Stamp(Record):
    """It is written after its files, so it shows that they are complete, and what they were made from."""

    basis: str
    checksums: dict[str, str]  # by file name

    def vouches_for(self, path: Path) -> bool:
        return self.checksums.get(path.name) == checksum(path)

    def is_current(self, basis: str, folder: Path) -> bool:
        return self.basis == basis and all(self.vouches_for(folder / name) for name in self.checksums)


class StudentStamp(Stamp):
    inputs_digest: str  # of the grading; empty where it has to be looked at again
    passages_digest: str
    work_lost: bool  # the copy of the student's work is damaged
    untimed: bool  # nothing is stated about when the work came
    person: Person
    summary: StudentSummary


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except FileNotFoundError:
        return ""


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    return {path.name: checksum(path) for path in paths}


def class_digest(stamps: Sequence[StudentStamp], *others: str) -> str:
    """Gives a digest that changes whenever the class's own files have to be written again."""
    return digest(*others, *(stamp.basis + repr(stamp.checksums) for stamp in stamps))


def similarity_digest(stamps: Sequence[StudentStamp], exercise_ids: Sequence[str]) -> str:
    works = (stamp.person.student + stamp.passages_digest for stamp in stamps)
    return digest(reporting_version(), *exercise_ids, *works)
