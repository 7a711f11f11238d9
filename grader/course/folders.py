"""Where a course's parts lie. Light to import, since a class run needs it to start the sandbox."""

from pathlib import Path
from typing import Self

from grader.errors import UserError
from grader.locations import BUNDLED_COURSE, user_folder

# In a handout or an autograder that mixes the two kinds, the folder that holds the built-in exercises.
BORROWED = "built-in"


class CourseFolders:
    def __init__(self, settings_path: Path) -> None:
        self.settings_path = settings_path.resolve()
        self.folder = self.settings_path.parent
        # A course.toml on its own sets an assignment from the built-in course.
        marks = ("key/public", "solutions/rubrics", "data/datasets.toml")
        self.content = self.folder if any((self.folder / mark).exists() for mark in marks) else BUNDLED_COURSE
        self.public_key, self.private_key = self.content / "key" / "public", self.content / "key" / "private"
        self.solutions = self.content / "solutions"

    @classmethod
    def find(cls, path: Path | None = None) -> Self:
        folders = [path] if path else [Path.cwd(), *Path.cwd().parents, BUNDLED_COURSE]
        for folder in folders:
            if (settings := folder if folder.is_file() else folder / "course.toml").is_file():
                return cls(settings)
        raise UserError(
            f"There is no course.toml in {path or 'this folder or above it'}. Name one with --course."
        )

    @property
    def secrets(self) -> list[Path]:
        """Lists what student code must not read. The built-in course is hidden whichever one is graded."""
        roots, parts = (self.content, BUNDLED_COURSE), ("solutions", "key", ".git", BORROWED)
        return [user_folder(), *{root / part for root in roots for part in parts}]
