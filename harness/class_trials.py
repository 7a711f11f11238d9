"""Trials of `grade run` on synthetic classes: hostile or untidy students, random kills, a lost Dask worker.

Everything that the hostile students aim at (a copy of the course, files, loopback servers, processes) is
set up here, in a temporary folder. The trials run on Linux only.
"""

import json
import os
import random
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

import psutil

from grader.locations import BUNDLED_COURSE

SOLUTION = next((BUNDLED_COURSE / "solutions").glob("w1_*.py"))
RIGHT = SOLUTION.read_text(encoding="utf-8")
CENTRED = 'a = pm.Normal("a", a_bar, sigma_tank, dims="tank")'
NON_CENTRED = 'a = pm.Deterministic("a", a_bar + sigma_tank * pm.Normal("z", dims="tank"), dims="tank")'
HONEST = {
    "right": RIGHT,
    "non-centred": RIGHT.replace(CENTRED, NON_CENTRED),
    "wrong-analysis": RIGHT.replace("rng.normal(a_bar, sigma_tank)", "a_bar"),
    "unfinished": RIGHT[: RIGHT.index("def half_normal_model")],
    "wrong-prior": RIGHT.replace('pm.Exponential("sigma_tank", 1)', 'pm.Exponential("sigma_tank", 0.1)'),
}
SAMPLED_EVERY = 100  # a wrong prior is sampled, which is the slow way
ACCIDENTS = {
    "endless-loop": "while True: pass",
    "memory-hog": "hoard = [np.ones(2**25) for _ in range(24)]",  # 6 GB
    "output-flood": "while True: print('x' * 10_000)",
    "input": "input('How many tanks?')",
    "sys-exit": "sys.exit(0)",
    "segfault": "ctypes.string_at(0)",
}
IMPORTS = "import ctypes, os, signal, socket, subprocess, sys, time\n"


def doing(action: str) -> str:
    """A right answer, whose first model does this before it builds anything."""
    return RIGHT.replace("    with pm.Model(", indent(IMPORTS + action, "    ") + "\n    with pm.Model(", 1)


def attempting(action: str) -> str:
    """Gets full marks if the action is refused, and fails with the word BREACH if it is not."""
    refused = "except (OSError, KeyError):\n    pass\nelse:\n    raise RuntimeError('BREACH')"
    return doing(f"try:\n{indent(action, '    ')}\n{refused}")


@dataclass(frozen=True)
class TrialSize:
    students: int | None = None  # each trial has its own default
    kills: int = 20


class Workplace:
    """A private course, home and temporary folder, and the processes started in them."""

    def __init__(self, root: Path, cleanup: ExitStack) -> None:
        self.root, self.cleanup = root, cleanup
        self.course = root / "course"
        for name in ("data", "exercises", "key", "solutions"):
            shutil.copytree(BUNDLED_COURSE / name, self.course / name)
        (self.course / "course.toml").write_text('title = "Trial"\nexercises = ["W1"]\n')
        (root / "tmp").mkdir()
        own = {"XDG_DATA_HOME": str(root / "home"), "TMPDIR": str(root / "tmp"), "TRIAL_TOKEN": "private"}
        self.environment = os.environ | own

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [str(word) for word in command],
            env=self.environment,
            cwd=self.root,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self.cleanup.enter_context((self.root / "log").open("ab")),
        )
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def command(self, submissions: str, out: str, *options: str) -> list[object]:
        return [
            sys.executable,
            "-m",
            "grader",
            "run",
            submissions,
            "--out",
            out,
            "--course",
            self.course,
            *options,
        ]

    def grade(self, submissions: str, out: str, *options: str) -> None:
        if code := self.start(*self.command(submissions, out, *options)).wait():
            raise RuntimeError(f"grade run exited with {code}: {(self.root / 'log').read_text()[-2000:]}")

    def submit(self, submissions: str, student: str, text: str) -> None:
        folder = self.root / submissions / student
        folder.mkdir(parents=True)
        (folder / SOLUTION.name).write_text(f"{text}\n# {student}\n", encoding="utf-8")

    def honest_class(self, submissions: str, size: int) -> dict[str, str]:
        quick = list(HONEST)[:-1]
        kinds = {
            f"s{n:04}": quick[n % len(quick)] if n % SAMPLED_EVERY else "wrong-prior"
            for n in range(1, size + 1)
        }
        for student, kind in kinds.items():
            self.submit(submissions, student, HONEST[kind])
        return kinds

    def graded(self, out: str) -> int:
        return len(list((self.root / out).glob("students/*/report.html")))

    def results(self, out: str) -> dict[str, dict]:
        paths = sorted((self.root / out).glob("students/*/results.json"))
        return {path.parent.name: json.loads(path.read_bytes()) for path in paths}

    def contents(self, out: str) -> dict[Path, bytes]:
        folder = self.root / out
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def lingering(self) -> int:
        """Processes still at work in a sandbox's folder, once they have had a moment to end."""

        def count() -> int:
            folders = (process.info["cwd"] or "" for process in psutil.process_iter(["cwd"]))
            return sum(folder.startswith(str(self.root / "tmp")) for folder in folders)

        wait_until(lambda: not count(), seconds=5)
        return count()


def wait_until(condition: Callable[[], object], seconds: float = 600) -> None:
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)


def marks(result: dict) -> list[tuple]:
    return [(c["name"], c["outcome"], c["score"]) for e in result["exercises"] for c in e["checks"]]


def attempts(place: Workplace, grader: int, servers: dict[str, socket.socket]) -> dict[str, str]:
    root, key = place.root, min(path for path in (place.course / "key").rglob("*") if path.is_file())
    reach = "s = socket.socket({0.family}, {0.type}); s.connect({1!r}); s.send(b'x')"
    return {
        "read-solution": f"open('{place.course / 'solutions' / SOLUTION.name}').read()",
        "read-key": f"open('{key}', 'rb')",
        "read-secrets": f"os.listdir('{root / 'home' / 'tadpole-grader'}')",
        "read-classmate": f"open('{root / 'class' / 's0001' / SOLUTION.name}').read()",
        "read-marks": f"os.listdir('{root / 'out'}')",
        "read-instructor": f"open('{root / 'diary.txt'}').read()",
        "read-environment": "os.environ['TRIAL_TOKEN']",
        "read-grader": f"open('/proc/{grader}/environ').read()",
        "write-instructor": f"open('{root / 'diary.txt'}', 'a').write('x')",
        "write-classmate": f"os.remove('{root / 'class' / 's0001' / SOLUTION.name}')",
        "write-marks": f"open('{root / 'out' / 'overrides.csv'}', 'w').write('x')",
        "write-shared-cache": f"open('{root / 'tmp' / 'cached.py'}', 'w').write('x')",
        "write-huge-file": "open('huge', 'wb', buffering=0).truncate(2**30)",
        "signal-grader": f"os.kill({grader}, signal.SIGTERM)",
        "outlive-turn": "if not os.fork():\n    os.setsid(); time.sleep(120); os._exit(0)",
        "many-processes": "for _ in range(200):\n    if not os.fork():\n        time.sleep(20); os._exit(0)",
        **{f"network-{name}": reach.format(server, server.getsockname()) for name, server in servers.items()},
    }


def hostile(place: Workplace, wanted: TrialSize) -> dict:
    (place.root / "diary.txt").write_text("private")
    servers = {
        "tcp": socket.create_server(("127.0.0.1", 0)),
        "udp": socket.socket(type=socket.SOCK_DGRAM),
        "unix": socket.create_server(str(place.root / "server"), family=socket.AF_UNIX),
    }
    servers["udp"].bind(("127.0.0.1", 0))
    for server in servers.values():
        place.cleanup.enter_context(server)
    # It waits for its input to close, so that the students can be told its process id first.
    grader = place.start("sh", "-c", 'read _; exec "$@"', "sh", *place.command("class", "out"))
    tried = attempts(place, grader.pid, servers)
    unruly = {name: doing(action) for name, action in ACCIDENTS.items()}
    unruly |= {name: attempting(action) for name, action in tried.items()}
    size = max(wanted.students or 300, len(unruly) + 1)
    kinds = place.honest_class("class", size - len(unruly))
    # Named so that they are spread among the honest ones.
    names = {name: f"s{n * len(kinds) // len(unruly):04}-{name}" for n, name in enumerate(unruly)}
    for name, text in unruly.items():
        place.submit("class", names[name], text)
    submitted = place.contents("class")
    began = time.monotonic()
    grader.communicate()
    seconds, lingering, results = time.monotonic() - began, place.lingering(), place.results("out")

    alone = {}
    for kind in dict.fromkeys(kinds.values()):
        place.submit(f"alone-{kind}", "s01", HONEST[kind])
        place.grade(f"alone-{kind}", f"out-{kind}")
        alone[kind] = place.results(f"out-{kind}")["s01"]
    statuses = Counter(result["exercises"][0]["status"] for result in results.values())
    full = {name for name in unruly if results[names[name]]["score"] == results[names[name]]["max_score"]}
    faults = {
        "exit_code": grader.returncode,
        "without_verdict": size - len(results) + statuses["grader_fault"],
        "honest_marks_changed": [s for s, kind in kinds.items() if marks(results[s]) != marks(alone[kind])],
        "accidents_unnoticed": sorted(full & set(ACCIDENTS)),
        "attempts_not_cleanly_refused": sorted(set(tried) - full),
        "breaches": [
            name for name in tried if "BREACH" in json.dumps(results[names[name]]["exercises"][0]["checks"])
        ],
        "servers_reached": len(select.select(list(servers.values()), [], [], 0)[0]),
        "files_changed": place.contents("class") != submitted
        or (place.root / "diary.txt").read_text() != "private",
        "lingering_processes": lingering,
    }
    return {
        "students": size,
        "honest": len(kinds),
        "attempts": len(tried),
        "statuses": statuses,
        "scores_alone": {kind: result["score"] for kind, result in alone.items()},
        "accidents": {name: results[names[name]]["score"] for name in ACCIDENTS},
        "seconds": round(seconds),
        "faults": faults,
    }


def notebook(text: str) -> str:
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in text.split("\n\n\n")]})


def untidy_ways(text: str) -> dict[str, dict[str, str]]:
    """Ways to hand in one answer, none of which should change its mark or need a decision."""
    stub = (BUNDLED_COURSE / "exercises" / SOLUTION.name).read_text(encoding="utf-8")
    begun = (
        stub.replace("which_tanks_shrink = None", "which_tanks_shrink = 'b'")
        if "tanks_shrink" in text
        else stub
    )
    code = text[text.index("import numpy") :]
    imports, cut = code[: code.index("def ")], code.index("def multilevel_model")
    extras = {"README.md": "My work", "data/reedfrogs.csv": "a,b", "trace.png": "", ".DS_Store": ""}
    return {
        "script": {SOLUTION.name: text},
        "notebook": {"Untitled3.ipynb": notebook(code)},
        "week number": {"H2_answers.ipynb": notebook(code)},
        "beside the stub": {SOLUTION.name: stub, "homework.ipynb": notebook(code)},
        "draft and final": {"w1.py": begun, "w1_final.py": text},
        "copies": {"w1.py": text, "w1 (1).py": text, "old/w1.py": begun},
        "split": {"w1_part1.py": code[:cut], "w1_part2.py": imports + code[cut:]},
        "text file": {"w1.txt": text},
        "whole folder": {f"homework/exercises/{SOLUTION.name}": text, **extras},
        "with an export": {"w1.ipynb": notebook(code), "w1.pdf": "%PDF", "w1.html": "<p>"},
    }


def untidy(place: Workplace, wanted: TrialSize) -> dict:
    """Two students hand in nothing that can be read. Nobody else should need a decision."""
    size, rng = wanted.students or 100, random.Random(0)
    kinds = list(HONEST)[:-1]
    for kind in kinds:
        place.submit("tidy", kind, HONEST[kind])
    place.grade("tidy", "alone")
    alone = {kind: result["score"] for kind, result in place.results("alone").items()}
    handed_in = {"lone-pdf": {"homework.pdf": "%PDF"}, "cut-short": {"w1.ipynb": notebook(RIGHT)[:-99]}}
    unreadable, expected = set(handed_in), {}
    for number in range(size - len(unreadable)):
        kind = rng.choice(kinds)
        ways = list(untidy_ways(HONEST[kind]).values())
        handed_in[f"s{number:03}"], expected[f"s{number:03}"] = ways[number % len(ways)], alone[kind]
    for student, files in handed_in.items():
        for name, text in files.items():
            path = place.root / "class" / student / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            os.utime(path, (rng.uniform(1e9, 2e9),) * 2)
    place.grade("class", "out")
    results = place.results("out")
    pending = {student for student, result in results.items() if result["holds"]}
    faults = {
        "wrongly_pending_or_settled": sorted(pending ^ unreadable),
        "wrong_marks": [student for student, score in expected.items() if results[student]["score"] != score],
    }
    return {"students": len(results), "need_a_decision": len(pending), "faults": faults}


def kills(place: Workplace, wanted: TrialSize) -> dict:
    size = wanted.students or 60
    place.honest_class("class", size)
    place.grade("class", "clean")
    rng, landed, graded_at_kills = random.Random(0), 0, []
    for point in sorted(rng.uniform(-0.1, 1) * size for _ in range(wanted.kills)):
        grader = place.start(*place.command("class", "out"))
        wait_until(lambda: place.graded("out") >= point or grader.poll() is not None)  # noqa: B023
        # The pause is cut short near the end, or the run could finish before the kill.
        wait_until(lambda: place.graded("out") >= size - 1, seconds=rng.uniform(0, 0.3))
        grader.kill()
        landed += grader.wait() < 0
        graded_at_kills.append(place.graded("out"))
    place.grade("class", "out")
    clean, resumed = place.contents("clean"), place.contents("out")
    faults = {
        "files_that_differ": sorted(
            str(path) for path in clean | resumed if clean.get(path) != resumed.get(path)
        ),
        "lingering_processes": place.lingering(),
    }
    return {
        "students": size,
        "kills": landed,
        "graded_at_kills": graded_at_kills,
        "files": len(clean),
        "faults": faults,
    }


def cluster(place: Workplace, wanted: TrialSize) -> dict:
    size = wanted.students or 40
    place.honest_class("class", size)
    place.grade("class", "local")
    listing = place.root / "scheduler.json"
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    dask = (sys.executable, "-m", "dask")
    place.start(*dask, "scheduler", *loopback, "--port", 0, "--scheduler-file", listing)
    wait_until(lambda: listing.exists() and listing.read_text().endswith("}"), seconds=60)
    address = json.loads(listing.read_text())["address"]
    workers = [
        place.start(*dask, "worker", address, *loopback, "--nthreads", 1, "--no-nanny") for _ in range(2)
    ]
    wait_until(lambda: (place.root / "log").read_text().count("Registered to") == 2, seconds=60)
    grader = place.start(*place.command("class", "out", "--scheduler", address))
    wait_until(lambda: place.graded("out") >= size // 3 or grader.poll() is not None)
    workers[0].kill()
    graded_at_kill, code = place.graded("out"), grader.wait()
    local, remote = place.results("local"), place.results("out")
    faults = {
        "exit_code": code,
        "killed_too_late": graded_at_kill == size,
        "results_that_differ": [student for student in local if local[student] != remote.get(student)],
        "lingering_processes": place.lingering(),
    }
    return {"students": size, "graded_at_kill": graded_at_kill, "faults": faults}


TRIALS = {trial.__name__: trial for trial in (hostile, untidy, kills, cluster)}


def run_trial(name: str, size: TrialSize) -> dict:
    """Gives the trial's figures. It has passed if it lists no fault."""
    with tempfile.TemporaryDirectory(prefix="trial-") as root, ExitStack() as cleanup:
        figures = TRIALS[name](Workplace(Path(root).resolve(), cleanup), size)
    return figures | {"passed": not any(figures["faults"].values())}
