"""Times every command, on a small input and on a large one."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

from benchmarks.timing.desk import time_desk
from benchmarks.timing.runs import GRADE, TIMED, Runs, say
from benchmarks.timing.stopwatch import Timing, measure, median


class Width(Runs):
    def command(self, label: str, *arguments: object, runs: int = 1, cwd: Path | None = None) -> Timing:
        options = {"environment": self.environment, "codes": (0, 1), "cwd": cwd}
        return say(f"grade {label}", median(runs, GRADE, *arguments, **options))

    def commands(self) -> None:
        """A student's commands, in a handout."""
        handout = self.fresh("handout")
        self.command("handout", "handout", handout, "--notebooks", "--only", ",".join(TIMED))
        for path in (self.students(TIMED) / "s0000").glob("*.py"):
            path.replace(handout / "exercises" / path.name)
        for notebook in handout.rglob("*.ipynb"):
            notebook.unlink()
        self.command("check W1, the first time", "check", "W1", cwd=handout)
        pymc = say("import pymc", median(9, sys.executable, "-c", "import pymc"))
        check = self.command("check W1", "check", "W1", runs=9, cwd=handout)
        print(f"==> grade check W1 takes {check.wall / pymc.wall:.2f} times the import; the goal is 1.3")
        for arguments in ("--help", "list", "show W1", "hint W1", "doctor"):
            self.command(arguments, *arguments.split(), runs=3, cwd=handout)
        self.command("check, all 25", "check", *TIMED, runs=3, cwd=handout)
        pytest = [sys.executable, "-m", "pytest", "-q"]
        say("pytest in the handout", measure(pytest, environment=self.environment, codes=(0, 1), cwd=handout))

        notebook = _long_notebook(next(handout.glob("exercises/w1_*.py")), self.fresh("long") / "w1.ipynb")
        label = f"check, on a notebook of 1,000 cells and {notebook.stat().st_size / 1e6:.0f} MB"
        self.command(label, "check", notebook, cwd=handout)
        wrong = self.students(TIMED, unusual=1) / "s0000"
        self.command("check, all 25 with every model wrong or recoded", "check", wrong, cwd=handout)

    def authoring(self) -> None:
        course, whole = self.fresh("course"), self.fresh("course")
        course.mkdir()
        self.command("new --from W1", "new", "T1", "--from", "W1", cwd=course)
        self.command("build of that one exercise, with its fits", "build", cwd=course)
        whole.mkdir()
        shutil.copy(self.course.settings_path, whole)
        for part in ("data", "exercises", "key", "solutions"):
            shutil.copytree(self.course.folder / part, whole / part)
        for arguments in ("build", "build --force", "verify", "sheet sheet.html --solutions"):
            self.command(f"{arguments}, on the whole course", *arguments.split(), cwd=whole)

    def gradescope(self) -> None:
        """The autograder's memory, with every model wrong so that each is sampled."""
        root = self.fresh("autograder")
        self.command("gradescope", "gradescope", "--only", ",".join(TIMED), "--out", f"{root}.zip")
        with zipfile.ZipFile(f"{root}.zip") as archive:
            archive.extractall(root / "source")
        shutil.move(self.students(TIMED, unusual=1) / "s0000", root / "submission")
        module = [sys.executable, "-m", "grader.platforms.gradescope.autograder"]
        for step in ("set-up", "grade"):
            say(f"Gradescope's {step}", measure([*module, step, root], environment=self.environment))

    def scale(self) -> None:
        """An instructor's commands, for one exercise and ever more students."""
        self.warm(["W1"])
        self.ours("W1 for one student", self.students(["W1"]), ["W1"])
        settings = self.folder / "w1.toml"
        settings.write_text('exercises = ["W1"]')
        for size in (100, self.options.largest_class):
            students, out = self.students(["W1"], size, unusual=0.02), self.fresh("out")
            download = Path(shutil.make_archive(str(students), "zip", students))
            self.ours(f"W1 for {size} students, from a zip", download, ["W1"], "--course", settings, out=out)
            self.ours("the same again, with nothing changed", download, ["W1"], "--course", settings, out=out)
            self.command("override", "override", "s0001", "W1", "5", "--out", out, "-m", "Agreed.")
            weeks = [shutil.copytree(out, self.fresh("week")) for _ in range(10)]
            self.command("term, over 10 assignments", "term", *weeks, "--out", self.fresh("term"))
            time_desk([GRADE, "review", out, "--no-browser"], self.variables)


def _long_notebook(answer: Path, path: Path) -> Path:
    """Writes the answer after many cells of exploring, each with a picture as its output."""

    def cell(source: str, *outputs: dict) -> dict:
        return {
            "cell_type": "code",
            "metadata": {},
            "execution_count": 1,
            "source": source,
            "outputs": outputs,
        }

    picture = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBO" * 5000}}
    cells = [cell(f"grid_{n} = np.linspace(0, {n}, 50)\nplt.plot(grid_{n})", picture) for n in range(999)]
    cells.append(cell(answer.read_text(encoding="utf-8")))
    path.parent.mkdir()
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    return path
