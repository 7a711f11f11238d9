"""Wall time, processor time and peak memory of whole commands, on a machine that is otherwise idle."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

MB = 2**20


@dataclass
class Timing:
    wall: float = 0
    cpu: float = 0
    memory: float = 0  # MB, of all processes together, with shared pages counted once
    largest: float = 0  # MB resident, of one process below the command
    parent: float = 0  # MB resident, of the command itself
    stopped: bool = False  # at its time limit, so the times are lower bounds

    def __str__(self) -> str:
        return (
            f"{'STOPPED after ' if self.stopped else ''}{self.wall:.2f} s wall, "
            f"{self.cpu:.1f} s CPU, {self.memory:.0f} MB (parent "
            f"{self.parent:.0f}, largest other {self.largest:.0f})"
        )


def _busy() -> float:
    # The whole machine's, since processes that nobody waits for are missing from a command's own count.
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def measure(*commands: list, environment: dict | None = None, cwd=None, codes=(0,), limit=None) -> Timing:
    """Runs the commands side by side, for at most `limit` seconds."""
    timing, done = Timing(), threading.Event()
    with tempfile.TemporaryFile() as log:
        busy, start = _busy(), time.perf_counter()
        # As after `pip install`, every library has its bytecode. Some CI images switch that off.
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (environment or {})
        options = {"stdout": log, "stderr": log, "env": variables, "cwd": cwd}
        processes = [subprocess.Popen(list(map(str, command)), **options) for command in commands]
        watcher = threading.Thread(target=_watch, args=(processes, timing, done))
        watcher.start()
        timer = threading.Timer(limit or threading.TIMEOUT_MAX, _stop, (processes, timing))
        timer.start()
        failed = [process.args for process in processes if process.wait() not in codes]
        timer.cancel()
        timing.wall, timing.cpu = time.perf_counter() - start, _busy() - busy
        done.set()
        watcher.join()
        if failed and not timing.stopped:
            log.seek(0)
            raise RuntimeError(f"{failed} failed:\n{log.read().decode()[-3000:]}")
    return timing


def _stop(processes: list[subprocess.Popen], timing: Timing) -> None:
    timing.stopped = True
    for started in processes:
        with suppress(psutil.Error):
            for process in [*psutil.Process(started.pid).children(recursive=True), started]:
                process.kill()


def _watch(processes: list[subprocess.Popen], timing: Timing, done: threading.Event) -> None:
    while not done.wait(0.4):
        total = 0.0
        for started in processes:
            with suppress(psutil.Error):
                root = psutil.Process(started.pid)
                timing.parent = max(timing.parent, root.memory_info().rss / MB)
                for process in [root, *root.children(recursive=True)]:
                    with suppress(psutil.Error):
                        memory = process.memory_full_info()
                        total += memory.pss / MB
                        if process is not root:
                            timing.largest = max(timing.largest, memory.rss / MB)
        timing.memory = max(timing.memory, total)


def median(runs: int, *command: object, **options) -> Timing:
    return sorted((measure(list(command), **options) for _ in range(runs)), key=lambda timing: timing.wall)[
        runs // 2
    ]
