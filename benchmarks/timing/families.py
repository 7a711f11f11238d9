"""Times the grading of wrong answers in each family of the gallery, beside PyMC with nutpie sampling one.

Both sides have started already: Tadpole's sandbox is up, and the peer has imported PyMC and compiled another
model. A family's time is that of its slowest wrong form, and the peer is given that form.
"""

import multiprocessing
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.authoring.class_tasks import class_tasks
from grader.course.key import GradingTask
from grader.effort import workers
from grader.judging.exercise import grade_exercise
from grader.sandbox.launcher import Launcher
from grader.submission.reading import read_paths
from harness.gallery.forms import read_forms
from harness.gallery.grading import build_gallery, write_answer

GOAL = 2
_PEER = "benchmarks.timing.nutpie_peer"


def time_families(folder: Path, only: list[str], jobs: int | None, peer_seconds: float) -> bool:
    """Prints a table, and says whether every family met the goal."""
    course, wanted, built = build_gallery(folder, only, workers(jobs))
    tasks, missed = class_tasks(course, built, workers(jobs)), [name for name in wanted if name not in built]
    answers = {
        name: [write_answer(course, folder, f) for f in read_forms() if f.exercise == name and not f.is_right]
        for name in built
    }
    multiprocessing.set_forkserver_preload([_PEER])
    print(
        "| Family | Slowest wrong form | Tadpole | PyMC with nutpie | Times faster |\n|---|---|--:|--:|--:|"
    )
    with Launcher(confined=True) as launcher, tempfile.TemporaryDirectory() as cache:
        os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={cache}"  # no earlier run's compiled models
        for name in built[:1]:
            _ours(tasks[name], answers[name][0], launcher)
        for name in built:
            task = tasks[name]
            ours, path = max((_ours(task, path, launcher), path) for path in answers[name])
            theirs, how = _theirs(task, path, folder, limit=max(2 * GOAL * ours, peer_seconds))
            more, note = "more than " * (how == "stopped"), f" ({how})" * (how not in ("", "stopped"))
            print(
                f"| {name} {task.exercise.title} | {path.parent.name} | {ours:.2f} s "
                f"| {more}{theirs:.1f} s{note} | {more}{theirs / ours:.1f} |",
                flush=True,
            )
            if theirs < GOAL * ours:
                missed.append(name)
    print(f"{len(wanted) - len(missed)} of {len(wanted)} families are {GOAL} times as fast or more.", *missed)
    return not missed


def _ours(task: GradingTask, path: Path, launcher: Launcher) -> float:
    start = time.perf_counter()
    result = grade_exercise(task, read_paths([path]).files, launcher)
    if result.status != "graded":
        raise RuntimeError(f"{path} was not graded: {result.message}")
    return time.perf_counter() - start


def _theirs(task: GradingTask, path: Path, folder: Path, limit: float) -> tuple[float, str]:
    """Gives the peer's time, and how it ended if not in the usual way."""
    context, rubric = multiprocessing.get_context("forkserver"), task.exercise.rubric
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_peer, args=(sender, folder, path, rubric.models[0].name, rubric.data))
    process.start()
    sender.close()
    try:
        receiver.recv()  # it has started
        return receiver.recv() if receiver.poll(limit) else (limit, "stopped")
    finally:
        with suppress(psutil.Error):
            for each in psutil.Process(process.pid).children(recursive=True):
                each.kill()
        process.kill()
        process.join()


def _peer(sender, folder: Path, path: Path, builder: str, data: str) -> None:
    from benchmarks.timing.nutpie_peer import sample_answer

    os.chdir(folder)  # where `load` finds the gallery's data
    sender.send(None)
    start, how = time.perf_counter(), sample_answer(path, builder, data)
    sender.send((time.perf_counter() - start, how))
