"""Times Tadpole, with its sandbox on, beside otter-grader on the same submissions and cores."""

import argparse
import json
import math
import os
import platform
import subprocess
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
TIMED = [
    f"{group}{n + 1}" for group, count in zip("WEMHL", (7, 5, 6, 4, 3), strict=True) for n in range(count)
]
TROLLEY = ["H2", "H3"]
ASSIGNMENT = ["W1", "W3", "E2", "M1", "H1", "L2"]
CORES = os.cpu_count() or 1


def say(label: str, timing: Timing) -> Timing:
    print(f"{label}: {timing}", flush=True)
    return timing


def compare(label: str, ours: float, theirs: float, goal: float) -> None:
    times = theirs / ours
    print(f"==> {label}: {times:.1f} times as fast as the peer; the goal is {goal}\n", flush=True)


class Benchmark:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options, self.course = folder, options, Course.find()
        self.small = [name for name in TIMED if name not in TROLLEY]
        self._count = 0
        self._warmed: set[str] = set()
        # Empty at first, but for the downloaded data: no secret probes and no compiled kernels.
        (folder / "home" / "tadpole-grader").mkdir(parents=True)
        (folder / "home" / "tadpole-grader" / "data").symlink_to(user_folder() / "data")
        self.environment = {"XDG_DATA_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": str(folder / "numba")}

    @cached_property
    def peer(self) -> peer.Peer:
        return peer.Peer(
            self.options.peer or peer.install(self.folder / "otter"), self.course, TIMED, self.folder / "peer"
        )

    def fresh(self, name: str) -> Path:
        self._count += 1
        return self.folder / f"{name}{self._count}"

    def students(self, ids: list[str], size: int = 1, unusual: float = 0) -> Path:
        folder = self.fresh("class")
        return write_class(self.course, folder, ids, size, self.options.seed * 100 + self._count, unusual)

    def ours(
        self,
        label: str,
        students: Path,
        ids: list[str],
        *options: str,
        out: Path | None = None,
        cores: int = CORES,
    ) -> Timing:
        out = out or self.fresh("out")
        command = [GRADE, "run", students, "--out", out, "--only", ",".join(ids), *options]
        if cores < CORES:
            command = ["taskset", "--cpu-list", f"0-{cores - 1}", *command]
        timing = say(f"Tadpole, {label}", measure(command, environment=self.environment))
        results = [json.loads(path.read_text()) for path in out.glob("students/*/results.json")]
        marks = [sum(result[key] for result in results) for key in ("score", "max_score", "pending")]
        models = [m for result in results for each in result["exercises"] for m in each["models"]]
        verdicts, fits = (Counter(model[key] for model in models) for key in ("verdict", "fit"))
        print(
            "  ({:g} of {:g} marks, {:g} pending;".format(*marks),
            f"{dict(verdicts)}; fits: {dict(fits)})",
            flush=True,
        )
        return timing

    def theirs(self, label: str, students: Path, ids: list[str], count: int = 1) -> float:
        """The peer's time on the clock, or NaN if it is left out."""
        if self.options.no_peer:
            return math.nan
        chosen = sorted(students.iterdir())[:count]
        return say(f"otter, {label}", self.peer.grade(chosen, ids, CORES, self.options.peer_limit)).wall

    def warm(self, ids: list[str]) -> None:
        """Compiles the loops and makes the secret probes, unless an earlier part has."""
        if not self._warmed:
            self.ours("warming the sampler up", self.students(["W1"]), ["W1"], "--fit", "always")
        if missing := [name for name in ids if name not in self._warmed]:
            self.ours("warming up", self.students(missing), missing)
            self._warmed.update(missing)

    @cached_property
    def submission(self) -> Path:
        return self.students(TIMED)

    def one(self) -> None:
        """A right submission. Cold is the first ever; warm is another student after that."""
        first, second = self.students(self.small), self.submission
        cold = self.ours("cold, without H2 and H3", first, self.small)
        self._warmed.update(self.small)
        compare("cold", cold.wall, self.theirs("cold, without H2 and H3", first, self.small), 30)
        sampled = self.ours("warm, without H2 and H3, --fit always", second, self.small, "--fit", "always")
        small = self.ours("warm, without H2 and H3", second, self.small)
        theirs = self.theirs("warm, without H2 and H3", second, self.small)
        compare("without H2 and H3", small.wall, theirs, 60)
        self.warm(TROLLEY)
        whole = self.ours("warm, all exercises", second, TIMED)
        trolley = self.ours("warm, H2 and H3, --fit always", second, TROLLEY, "--fit", "always")
        theirs += self.theirs("warm, H2 and H3", second, TROLLEY)
        compare("one right submission", whole.wall, theirs, 120)
        compare("--fit always", sampled.wall + trolley.wall, theirs, 20)

    def stages(self) -> None:
        """Where the processor's time goes for a right submission."""
        self.warm(TIMED)
        command = [sys.executable, "-m", "benchmarks.timing.stages", self.submission, ",".join(TIMED)]
        subprocess.run(command, env=os.environ | self.environment, check=True)

    def mixed(self) -> None:
        """A class with one model in ten wrong or recoded. The peer grades a sample of it."""
        size, sample = self.options.class_size, min(self.options.peer_students, self.options.class_size)
        self.warm(ASSIGNMENT)
        students, out = self.students(ASSIGNMENT, size, unusual=0.1), self.fresh("out")
        ours = self.ours(f"a class of {size}, on {', '.join(ASSIGNMENT)}", students, ASSIGNMENT, out=out)
        self.ours("the same again, with nothing changed", students, ASSIGNMENT, out=out)
        theirs = self.theirs(f"{sample} of that class", students, ASSIGNMENT, sample) * size / sample
        compare(f"the class, with the peer's time scaled to {theirs:.0f} s", ours.wall, theirs, 60)

    def cores(self) -> None:
        """A smaller class of the same kind, on one core and on two."""
        self.warm(ASSIGNMENT)
        size = min(30, self.options.class_size)
        students = self.students(ASSIGNMENT, size, unusual=0.1)
        one, two = (
            self.ours(f"a class of {size} on {n} of the cores", students, ASSIGNMENT, cores=n) for n in (1, 2)
        )
        print(f"==> two cores are {one.wall / two.wall:.2f} times as fast as one; the goal is 1.8\n")

    def matrices(self) -> None:
        environment = os.environ | self.environment | {"OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "-m", "benchmarks.timing.matrices"], env=environment, check=True)

    def scale(self) -> None:
        self.warm(["W1"])
        self.ours("W1 for one student", self.students(["W1"]), ["W1"])
        for size in (100, self.options.largest_class):
            students, out = self.students(["W1"], size), self.fresh("out")
            self.ours(f"W1 for {size} students", students, ["W1"], out=out)
            self.ours("the same again, with nothing changed", students, ["W1"], out=out)

    def commands(self) -> None:
        handout, options = self.fresh("handout"), {"environment": self.environment, "codes": (0, 1)}
        say(
            "grade handout",
            measure([GRADE, "handout", handout, "--notebooks", "--only", ",".join(TIMED)], **options),
        )
        for path in (self.students(TIMED) / "s0000").glob("*.py"):
            path.replace(handout / "exercises" / path.name)
        for notebook in handout.rglob("*.ipynb"):
            notebook.unlink()
        inside = options | {"cwd": handout}
        measure([GRADE, "check", "W1"], **inside)  # which compiles the loops, if no earlier part has
        pymc = say("import pymc", median(5, sys.executable, "-c", "import pymc"))
        check = say("grade check W1", median(5, GRADE, "check", "W1", **inside))
        print(f"==> grade check W1 takes {check.wall / pymc.wall:.2f} times the import; the goal is 1.3")
        for arguments in (["--help"], ["list"], ["show", "W1"]):
            say(f"grade {' '.join(arguments)}", median(5, GRADE, *arguments, **inside))
        say("grade check, all 25", median(3, GRADE, "check", *TIMED, **inside))
        say("pytest in the handout", measure([sys.executable, "-m", "pytest", "-q"], **inside))
        say("grade build, with nothing changed", measure([GRADE, "build"], **options))
        say("grade verify", measure([GRADE, "verify"], **options))


def main() -> None:
    parts = ["one", "stages", "mixed", "cores", "commands", "matrices", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    parser.add_argument("--peer", type=Path, help="an environment with otter-grader; by default one is made")
    parser.add_argument("--peer-limit", type=float, help="stop each of its runs after so many seconds")
    parser.add_argument("--no-peer", action="store_true", help="time Tadpole alone")
    parser.add_argument("--peer-students", type=int, default=10, help="how many of the class the peer grades")
    parser.add_argument("--largest-class", type=int, default=1000, help="for the part `scale`")
    parser.add_argument("--class-size", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    print(
        f"{CORES} cores, Python {platform.python_version()}, "
        f"PyMC {version('pymc')}, nutpie {version('nutpie')}"
    )
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options)
        if any(dataset.stand_in for name in TIMED for dataset in benchmark.course.datasets(name)):
            parser.error("the benchmark is on the real data: run `grade data fetch` first")
        for part in sorted(options.parts, key=parts.index):  # the cold run must come first
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
