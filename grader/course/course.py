"""A course on disk: its settings, its data and its built key."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from pydantic import ValidationError

from grader.course.datasets import DataFolder, Dataset
from grader.course.key import FORMAT, Entry, Exercise, ExpectedValues, GradingTask, Index
from grader.course.settings import Settings, read_settings
from grader.errors import UserError
from grader.locations import BUNDLED_COURSE, user_folder
from grader.records import Record, digest
from grader.sampling.fits import FitSummary

R = TypeVar("R", bound=Record)


class Course:
    def __init__(self, settings_path: Path) -> None:
        self.settings_path = settings_path.resolve()
        self.folder = self.settings_path.parent
        # A course.toml on its own sets an assignment from the built-in course.
        marks = ("key/public", "solutions/rubrics", "data/datasets.toml")
        self.content = self.folder if any((self.folder / mark).exists() for mark in marks) else BUNDLED_COURSE
        self.public_key, self.private_key = self.content / "key" / "public", self.content / "key" / "private"
        self.solutions = self.content / "solutions"
        self._exercises: dict[Path, Exercise] = {}

    @classmethod
    def find(cls, path: Path | None = None) -> Self:
        folders = [path] if path else [Path.cwd(), *Path.cwd().parents, BUNDLED_COURSE]
        for folder in folders:
            if (settings := folder if folder.is_file() else folder / "course.toml").is_file():
                return cls(settings)
        raise UserError(
            f"There is no course.toml in {path or 'this folder or above it'}. Name one with --course."
        )

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.settings_path)

    @cached_property
    def data(self) -> DataFolder:
        return DataFolder(self.content / "data")

    @property
    def secrets(self) -> list[Path]:
        """Lists what student code must not read. The built-in course is hidden whichever one is graded."""
        parts = ("solutions", "key", ".git")
        return [user_folder(), *{root / part for root in (self.content, BUNDLED_COURSE) for part in parts}]

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        entries = read_record(self.public_key / "index.json", Index).exercises
        order = self.settings.order
        if not order and self.content != self.folder:
            order = read_settings(self.content / "course.toml").order
        places = {name.casefold(): place for place, name in enumerate(order)}
        return {e.id: e for e in sorted(entries, key=lambda e: places.get(e.id.casefold(), len(places)))}

    @property
    def ids(self) -> list[str]:
        return list(self._entries)

    @property
    def catalogue(self) -> dict[str, list[str]]:
        return {entry.id: entry.answer_names for entry in self._entries.values()}

    def require_built(self) -> None:
        """Refuses a course whose last build failed for an exercise that the assignment has."""
        if not (self.solutions / "rubrics").is_dir():
            return
        solved = {path.stem.partition("_")[0].upper() for path in self.solutions.glob("[!_]*.py")}
        wanted = {name.upper() for name in self.settings.exercises} or solved
        if unbuilt := sorted((solved & wanted) - {name.upper() for name in self.ids}):
            raise UserError(
                f"The key lacks {', '.join(unbuilt)}, as the course's build failed or was not run. "
                "Run `grade build`, and mend what it reports."
            )

    def select(self, ids: Sequence[str] = ()) -> list[str]:
        """Lists these exercises in the course's order, or the assignment's if none is named."""
        known = {name.casefold() for name in self.ids}
        for name in [*ids, *self.settings.exercises]:
            if name.casefold() not in known:
                raise UserError(f"The course has no exercise {name}. It has {', '.join(self.ids)}.")
        wanted = {name.casefold() for name in ids or self.settings.exercises} or known
        return [name for name in self.ids if name.casefold() in wanted]

    def exercise(self, exercise_id: str, private: bool = False) -> Exercise:
        if private and not self.private_key.is_dir():
            raise UserError(
                "This is a students' copy of the course, so it cannot give marks. Use `grade check`."
            )
        path = (self.private_key if private else self.public_key) / f"{exercise_id}.json"
        if path not in self._exercises:
            self._exercises[path] = read_record(path, Exercise)
        return self._exercises[path]

    def stub_path(self, exercise_id: str) -> Path:
        return self.content / "exercises" / f"{self._entries[exercise_id].stem}.py"

    def datasets(self, exercise_id: str) -> list[Dataset]:
        return [self.data.load(name) for name in self.exercise(exercise_id).datasets]

    def fingerprint(self, exercise_id: str) -> str:
        """Changes with the solution, the rubric or the data. A key that is behind them is refused."""
        exercise = self.exercise(exercise_id)
        for name, checksum in exercise.sources.items() if self.private_key.is_dir() else ():
            if source_checksum(self.solutions / name) != checksum:
                raise UserError(f"solutions/{name} has changed since the key was built. Run `grade build`.")
        return key_fingerprint(exercise, self.datasets(exercise_id))

    def expected_values_path(self, exercise_id: str, datasets: Sequence[Dataset]) -> Path:
        edition = "-stand-in" if any(dataset.stand_in for dataset in datasets) else ""
        return self.public_key / "sheets" / f"{exercise_id}{edition}.json"

    def fit_path(self, fit_id: str) -> Path:
        return self.public_key / "fits" / f"{fit_id}.json"

    def expected_values(self, exercise_id: str) -> ExpectedValues:
        expected_values = read_record(
            self.expected_values_path(exercise_id, self.datasets(exercise_id)), ExpectedValues
        )
        if expected_values.built_from != self.fingerprint(exercise_id):
            raise UserError(
                f"The data of {exercise_id} is not what the key was built from. "
                f"Restore the files in {self.data.path}, or run `grade build` if the course is yours."
            )
        return expected_values

    def task(self, exercise_id: str, expected_values: ExpectedValues | None = None) -> GradingTask:
        """Gives the task on the public key, or on the private one if secret expected values are given."""
        exercise = self.exercise(exercise_id, private=expected_values is not None)
        expected_values = expected_values or self.expected_values(exercise_id)
        fits = {
            fit_id: read_record(self.fit_path(fit_id), FitSummary)
            for fit_id in sorted(expected_values.fit_ids)
        }
        datasets = self.datasets(exercise_id)
        return GradingTask(
            exercise=exercise,
            expected_values=expected_values,
            fits=fits,
            datasets=datasets,
            catalogue=self.catalogue,
        )


def source_checksum(path: Path) -> str:
    return digest(path.read_text(encoding="utf-8-sig")) if path.is_file() else ""


def key_fingerprint(exercise: Exercise, datasets: Sequence[Dataset]) -> str:
    data = [part for dataset in datasets for part in (dataset.checksum, dataset.spec.model_dump_json())]
    return digest(exercise.id, *sorted(exercise.sources.values()), *data)


def read_record(path: Path, kind: type[R]) -> R:
    try:
        text = path.read_bytes()
    except FileNotFoundError:
        raise UserError(
            f"The key has no {path}. Run `grade build`, or get a fresh copy of the course."
        ) from None
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        if any(slip["loc"] == ("format",) for slip in error.errors()):
            found = json.loads(text)["format"]
            raise UserError(
                f"{path} has format {found}, and this grader reads {FORMAT}. Upgrade it."
            ) from error
        raise UserError(
            f"{path} is damaged. Run `grade build`, or get a fresh copy of the course."
        ) from error
