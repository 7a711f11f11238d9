"""Times Tadpole, with its sandbox on, beside otter-grader on the same submissions and cores."""

import argparse
import json
import os
import platform
import sys
import tempfile
from collections import Counter
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import peer
from benchmarks.timing.stopwatch import Timing, measure, median
from benchmarks.timing.students import write_class
from grader.course.course import Course
from grader.locations import user_folder

GRADE = Path(sys.executable).with_name("grade")
TROLLEY = ["H2", "H3"]
ASSIGNMENT = ["W1", "W3", "E2", "M1", "H1", "L2"]
CORES = os.cpu_count() or 1


def say(label: str, timing: Timing) -> Timing:
    print(f"{label}: {timing}", flush=True)
    return timing


class Benchmark:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options, self.course = folder, options, Course.find()
        # The exercises that were added later are left out, so that the timings stay comparable.
        self.ids = [name for name in self.course.ids if name not in self.course.settings.added_later]
        self.small = [name for name in self.ids if name not in TROLLEY]
        self._count = 0
        # Empty at first, but for the downloaded data: no secret probes and no compiled kernels.
        (folder / "home" / "tadpole-grader").mkdir(parents=True)
        (folder / "home" / "tadpole-grader" / "data").symlink_to(user_folder() / "data")
        self.environment = {"XDG_DATA_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": str(folder / "numba")}

    @cached_property
    def peer(self) -> peer.Peer:
        return peer.Peer(
            self.options.peer or peer.install(self.folder / "otter"), self.course, self.folder / "peer"
        )

    def fresh(self, name: str) -> Path:
        self._count += 1
        return self.folder / f"{name}{self._count}"

    def students(self, ids: list[str], size: int = 1, unusual: float = 0) -> Path:
        folder = self.fresh("class")
        return write_class(self.course, folder, ids, size, self.options.seed * 100 + self._count, unusual)

    def ours(
        self, label: str, students: Path, ids: list[str], *options: str, out: Path | None = None
    ) -> Timing:
        out = out or self.fresh("out")
        command = [GRADE, "run", students, "--out", out, "--only", ",".join(ids), *options]
        timing = say(f"Tadpole, {label}", measure(command, environment=self.environment))
        results = [json.loads(path.read_text()) for path in out.glob("students/*/results.json")]
        fits = Counter(m["fit"] for result in results for each in result["exercises"] for m in each["models"])
        marks = [sum(result[key] for result in results) for key in ("score", "max_score", "pending")]
        print("  ({:g} of {:g} marks, {:g} pending;".format(*marks), f"fits: {dict(fits)})", flush=True)
        return timing

    def theirs(self, label: str, students: Path, ids: list[str], count: int = 1) -> Timing:
        return say(
            f"otter, {label}",
            self.peer.grade(sorted(students.iterdir())[:count], ids, CORES, self.options.peer_limit),
        )

    def one(self) -> None:
        """A right submission. Cold is the first ever; warm is another student after that."""
        first, second = self.students(self.small), self.students(self.ids)
        cold = self.ours("cold, without H2 and H3", first, self.small)
        print(
            f"cold: {self.theirs('cold, without H2 and H3', first, self.small).wall / cold.wall:.1f} times\n"
        )
        small = self.ours("warm, without H2 and H3", second, self.small)
        sampled = self.ours("warm, without H2 and H3, --fit always", second, self.small, "--fit", "always")
        theirs = self.theirs("warm, without H2 and H3", second, self.small).wall
        print(f"warm: {theirs / small.wall:.1f} times; the sampled way: {theirs / sampled.wall:.1f} times\n")
        self.ours("H2 and H3, making their secret probes", self.students(TROLLEY), TROLLEY)
        whole = self.ours("warm, all exercises", second, self.ids)
        trolley = self.ours("warm, H2 and H3, --fit always", second, TROLLEY, "--fit", "always")
        theirs += self.theirs("warm, H2 and H3", second, TROLLEY).wall
        print(
            f"all: {theirs / whole.wall:.1f} times; the sampled way: "
            f"{theirs / (sampled.wall + trolley.wall):.1f} times\n"
        )

    def mixed(self) -> None:
        """A class with one model in ten wrong or recoded. The peer grades one student on each core."""
        size = self.options.class_size
        students, out = self.students(ASSIGNMENT, size, unusual=0.1), self.fresh("out")
        ours = self.ours(f"a class of {size}, on {', '.join(ASSIGNMENT)}", students, ASSIGNMENT, out=out)
        self.ours("the same again, with nothing changed", students, ASSIGNMENT, out=out)
        theirs = self.theirs(f"{CORES} of that class", students, ASSIGNMENT, CORES).wall * size / CORES
        print(
            f"the class: {theirs / ours.wall:.1f} times, with the peer's "
            f"{theirs:.0f} s scaled from its sample\n"
        )

    def scale(self) -> None:
        self.ours("W1 for one student", self.students(["W1"]), ["W1"])
        for size in (100, 1000):
            students, out = self.students(["W1"], size), self.fresh("out")
            self.ours(f"W1 for {size} students", students, ["W1"], out=out)
            self.ours("the same again, with nothing changed", students, ["W1"], out=out)

    def commands(self) -> None:
        handout, options = self.fresh("handout"), {"environment": self.environment, "codes": (0, 1)}
        say(
            "grade handout",
            measure([GRADE, "handout", handout, "--notebooks", "--only", ",".join(self.ids)], **options),
        )
        for path in (self.students(self.ids) / "s0000").glob("*.py"):
            path.replace(handout / "exercises" / path.name)
        for notebook in handout.rglob("*.ipynb"):
            notebook.unlink()
        inside = options | {"cwd": handout}
        say("import pymc", median(5, sys.executable, "-c", "import pymc"))
        for arguments in (["check", "W1"], ["--help"], ["list"], ["show", "W1"], ["check"]):
            say(f"grade {' '.join(arguments)}", median(5, GRADE, *arguments, **inside))
        say("pytest in the handout", measure([sys.executable, "-m", "pytest", "-q"], **inside))
        say("grade build, with nothing changed", measure([GRADE, "build"], **options))
        say("grade verify", measure([GRADE, "verify"], **options))


def main() -> None:
    parts = ["one", "mixed", "commands", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    parser.add_argument("--peer", type=Path, help="an environment with otter-grader; by default one is made")
    parser.add_argument("--peer-limit", type=float, help="stop each of its runs after so many seconds")
    parser.add_argument("--class-size", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    print(
        f"{CORES} cores, Python {platform.python_version()}, "
        f"PyMC {version('pymc')}, nutpie {version('nutpie')}"
    )
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options)
        if any(dataset.stand_in for name in benchmark.ids for dataset in benchmark.course.datasets(name)):
            parser.error("the benchmark is on the real data: run `grade data fetch` first")
        for part in options.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
