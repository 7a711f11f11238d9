"""Grades submissions on one thread, and prints the processor time of each stage. It needs Linux.

Usage: python -m benchmarks.timing.stages SUBMISSIONS IDS
"""

import gc
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil


class Stages:
    """Charges this process's time to the innermost stage that is running."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._running, self._since = ["Starting: imports and the compiled loops"], 0.0

    def charge(self) -> None:
        now = time.process_time()
        self.seconds[self._running[-1]] += now - self._since
        self._since = now

    def enter(self, stage: str) -> None:
        self.charge()
        self._running.append(stage)

    def watch(self, owner: object, name: str, stage: str) -> None:
        function = getattr(owner, name)

        def watched(*arguments, **keywords):
            self.enter(stage)
            try:
                return function(*arguments, **keywords)
            finally:
                self.charge()
                self._running.pop()

        setattr(owner, name, watched)


def main(submissions: str, ids: str) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # these two lines are as in `grade`
    gc.set_threshold(50_000)
    from grader.classroom.conditions import RunOptions
    from grader.classroom.run import run_class
    from grader.course.course import Course
    from grader.judging import answers, exercise
    from grader.sampling import nuts
    from grader.sandbox.conversation import Conversation
    from grader.sandbox.launcher import Launcher

    exercise.prepare()
    stages = Stages()
    stages.enter("Reading the key and the files; fingerprints and reports")
    stages.watch(exercise, "grade_versions", "Marking the checks, and drawing figures")
    stages.watch(Conversation, "ask", "Messages to and from the sandbox")
    stages.watch(answers, "examine", "Comparing densities")
    stages.watch(nuts, "sample", "Sampling")
    close = Launcher.close

    def closing(launcher: Launcher) -> None:
        for server in psutil.Process().children():
            times = server.cpu_times()
            stages.seconds["Sandbox: importing PyMC, and forking"] += times.user + times.system
            alive = sum(sum(child.cpu_times()[:2]) for child in server.children())
            stages.seconds["Sandbox: building and tracing models, and running analyses"] += (
                times.children_user + times.children_system + alive
            )
        close(launcher)

    Launcher.close = closing
    with tempfile.TemporaryDirectory() as out:
        run_class(Course.find(), Path(submissions), Path(out), RunOptions(only=ids.split(","), jobs=1))
    stages.charge()
    total = stages.seconds.total()
    print(f"Graded on one thread, these submissions take {total:.2f} s of CPU:")
    for stage, seconds in stages.seconds.most_common():
        print(f"  {seconds:5.2f} s {seconds / total:4.0%}  {stage}")


if __name__ == "__main__":
    main(*sys.argv[1:])
