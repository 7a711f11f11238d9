"""`grade new`: a small working exercise to edit, and a course for it where there is none."""

import os
import re
from pathlib import Path

from grader.authoring.packing import rendered
from grader.course.course import Course
from grader.course.datasets import DataFolder
from grader.errors import UserError


def new_exercise(exercise_id: str, title: str, folder: Path | None) -> list[str]:
    """Gives the files that it wrote."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]{0,15}", exercise_id):
        raise UserError(
            f"An id is a letter and up to 15 more letters or digits, such as S1, not {exercise_id!r}."
        )
    exercise_id, title = exercise_id.upper(), " ".join(title.split())
    if not title:
        raise UserError("The title is empty.")
    folder = _course_folder(folder, exercise_id)
    for path in folder.glob("solutions/*.py"):
        if path.stem.partition("_")[0].upper() == exercise_id:
            raise UserError(f"The course has an exercise {exercise_id} already: {path}.")

    stem = "_".join([exercise_id.lower(), *re.findall(r"[a-z0-9]+", title.lower())[:4]])
    in_docstring = title.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    files = {
        "course.toml": rendered("new/course.toml"),
        "data/example.csv": rendered("new/example.csv"),
        f"solutions/{stem}.py": rendered("new/solution.py", id=exercise_id, title=in_docstring),
        f"solutions/rubrics/{stem}.py": rendered("new/rubric.py"),
    }
    files = {name: content for name, content in files.items() if not (folder / name).exists()}
    if "example" not in DataFolder(folder / "data").specs:
        files["data/datasets.toml"] = rendered("new/datasets.toml")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("ab") as file:  # datasets.toml may list others already
                file.write(b"\n" * bool(file.tell()) + content)
    except OSError as error:
        raise UserError(f"{error.filename} cannot be written: {error.strerror}.") from error
    return [os.path.relpath(folder / name) for name in files]


def _course_folder(named: Path | None, exercise_id: str) -> Path:
    """Never the built-in course from outside it."""
    if named and named.is_file():
        named = named.parent
    candidates = [named] if named else [Path.cwd(), *Path.cwd().parents]
    folder = next((folder for folder in candidates if (folder / "course.toml").is_file()), None)
    if folder is None:
        return candidates[0]
    course = Course(folder / "course.toml")
    if course.public_key.is_dir() and not course.solutions.is_dir():
        raise UserError(f"{folder} is a students' copy of a course. Start your own in another folder.")
    if course.content != course.folder and {name.upper() for name in course.settings.exercises} - {
        exercise_id
    }:
        raise UserError(
            f"{folder} sets an assignment from the built-in course. Start your own in another folder."
        )
    return folder
