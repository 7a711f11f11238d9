"""A synthetic class on W1, graded once, which each test gets a copy of."""

import csv
import io
import json
import re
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

    def set(self, settings="", exercises=("W1",)):
        text = f'title = "Homework 2"\nexercises = {list(exercises)}\n{settings}'
        (self.path / "course.toml").write_text(text)

    @staticmethod
    def answer(marks, exercise="W1", remark=""):
        """Work that the `scripted` grader gives these marks, of 10. The remark shows in the report."""
        name = {"W1": "single_model", "H1": "fixed_model"}[exercise]
        return f"def {name}(data):\n    return 'earns {marks} {remark}'\n"

    def export(self, ids, maximum=10):
        """A Canvas gradebook, in which the student with the id 1 has the login s01."""
        rows = "".join(f"Student {n},{n},s{n:02},A,\n" for n in ids)
        head = f"Student,ID,SIS Login ID,Section,Homework 2 (5501)\nPoints Possible,,,,{maximum}\n"
        return self.write("export.csv", head + rows)

    def uploaded(self):
        rows = [list(row.values()) for row in self.table("upload.csv")]
        return {
            int(re.search(r"\d+$", row[1] if row[1].isdigit() else row[0])[0]): float(row[-1]) for row in rows
        }

    def page(self, student=None):
        path = self.out / (f"students/{student}/report.html" if student else "index.html")
        return path.read_text(encoding="utf-8")

    def holds(self, student):
        return [hold["reason"] for hold in self.result(student)["holds"]]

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

    def watched(self, batch):
        seen.extend(task.exercise.id for task, _ in batch.exercises)
        return grade(self, batch)

    monkeypatch.setattr(LocalWorkers, "grade", watched)
    return seen


@pytest.fixture
def scripted(monkeypatch, class_task):
    """Stands in for the sandbox, for tests of the bookkeeping: work earns what `Desk.answer` wrote in it."""
    from grader.results.exercise import CheckResult, ExerciseResult

    def grade(task, located, *_):
        name = {"W1": "single_model", "H1": "fixed_model"}[task.exercise.id]
        earns = re.search(rf"{name}.*\n.*earns (\d+) (.*)'", located.file.text)
        checks = [
            CheckResult(
                name=f"Part {n}",
                id=f"part:{n}",
                kind="analysis",
                outcome="passed" if n <= int(earns[1]) else "failed",
                passed=n <= int(earns[1]),
                score=n <= int(earns[1]),
                max_score=1,
                message=earns[2],
            )
            for n in range(1, 11)
        ]
        files = {"file": located.file.path, "files": [located.file.path], "note": located.note}
        totals = {"score": int(earns[1]), "max_score": 10}
        return ExerciseResult(
            id=task.exercise.id, title="", status="graded", checks=checks, **totals, **files
        )

    tasks = {name: class_task(name) for name in ("W1", "H1")}
    monkeypatch.setattr("grader.judging.exercise._grade_version", grade)
    monkeypatch.setattr("grader.judging.exercise.prepare", lambda: None)
    monkeypatch.setattr("grader.authoring.class_tasks.class_tasks", lambda *_: tasks)
    monkeypatch.setattr("grader.sandbox.launcher.Launcher", lambda **_: io.BytesIO())  # it only has to close
