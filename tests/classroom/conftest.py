"""A synthetic class on W1, graded once, which each test gets a copy of."""

import csv
import json
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.locations import BUNDLED_COURSE

RIGHT = next((BUNDLED_COURSE / "solutions").glob("w1_*.py")).read_text(encoding="utf-8")


class Desk:
    """An instructor's folder, with a course.toml, submissions in `class` and marks in `out`."""

    right = RIGHT
    wrong = RIGHT.replace('which_tanks_shrink = "c"', 'which_tanks_shrink = "a"')  # half a mark less

    def __init__(self, path):
        self.path = path
        self.out = path / "out"

    def set(self, settings=""):
        (self.path / "course.toml").write_text(f'title = "Homework 2"\nexercises = ["W1"]\n{settings}')

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def zip(self, name, members):
        with zipfile.ZipFile(self.path / name, "w") as archive:
            for member, text in members.items():
                archive.writestr(member, text)
        return name

    def arguments(self, *options, source="class"):
        return ["run", self.path / source, "--course", self.path, "--out", self.out, *options]

    def run(self, *options, source="class", expect=0):
        return self._invoke(self.arguments(*options, source=source), expect)

    def override(self, *arguments, comment="Agreed", expect=0):
        return self._invoke(["override", *arguments, "--out", self.out, "-m", comment], expect)

    def _invoke(self, arguments, expect):
        result = CliRunner().invoke(main, [str(word) for word in arguments], catch_exceptions=False)
        assert result.exit_code == expect, result.output
        return result.output

    def result(self, student):
        return json.loads((self.out / "students" / student / "results.json").read_bytes())

    def table(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def scores(self, by="student"):
        return {row[by]: float(row["score"]) for row in self.table("grades.csv")}

    def contents(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("desk"))
    desk.set()
    desk.write("class/s01/w1.py", desk.right)
    desk.write("class/s02/w1.py", desk.wrong)
    desk.write("class/s03/notes.py", "print('no answer')")
    desk.run()
    return desk


@pytest.fixture
def graded(first_run, tmp_path):
    shutil.copytree(first_run.path, tmp_path / "desk")
    return Desk(tmp_path / "desk")


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.set()
    return desk


@pytest.fixture
def gradings(monkeypatch):
    """The exercises that were really graded, in order."""
    from grader.classroom.workers import LocalWorkers

    seen, grade = [], LocalWorkers.grade

    def watched(self, task, files):
        seen.append(task.exercise.id)
        return grade(self, task, files)

    monkeypatch.setattr(LocalWorkers, "grade", watched)
    return seen
