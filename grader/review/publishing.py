"""Brings the reports and exports up to date after decisions, while the desk goes on answering.

That work has a process of its own, which runs this module, so that it never slows a page down.
"""

import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from grader.classroom.adjusting import graded_class
from grader.errors import UserError
from grader.locations import PACKAGE
from grader.results.store import FolderBusy, OutFolder
from grader.review.live_class import FileState, file_state

PublishingState = Literal["current", "updating", "waiting", "failed"]
_PAUSE = 0.3  # seconds between looks at the folder
_BUSY = 3  # the exit code while a run holds the folder


def publish(folder: Path) -> None:
    with graded_class(folder, briefly=True) as publisher:
        publisher.write_class()


class BackgroundPublisher:
    """Publishes whenever the history or `overrides.csv` has changed. It waits for a run that is going."""

    def __init__(self, out: OutFolder, afterwards: Callable[[], None]) -> None:
        self._out, self._afterwards = out, afterwards
        # The inputs of the last attempt that ended.
        self._published: tuple[FileState, FileState] | None = None
        self._waiting = False
        self.problem = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    @property
    def state(self) -> PublishingState:
        if self._inputs() == self._published:
            return "failed" if self.problem else "current"
        return "waiting" if self._waiting else "updating"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Publishes what is left, unless a run holds the folder."""
        self._stopping.set()
        self._thread.join()
        if self.state != "current":
            self._publish()

    def _inputs(self) -> tuple[FileState, FileState]:
        return file_state(self._out.decisions), file_state(self._out.overrides)

    def _watch(self) -> None:
        seen = None
        while not self._stopping.wait(3 * _PAUSE if self._waiting else _PAUSE):
            # While marks are coming in quickly, each round would be out of date before it ended.
            before, seen = seen, self._inputs()
            if seen == before and seen != self._published:
                self._publish()
                self._afterwards()

    def _publish(self) -> None:
        inputs = self._inputs()
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", __name__, str(self._out.path.resolve())],
            # Python imports from the working folder, and the user's may hold students' code.
            cwd=PACKAGE.parent,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # so that Ctrl-C at the desk does not cut it short
            check=False,
        )
        self._waiting = done.returncode == _BUSY
        if not self._waiting:
            self.problem = (done.stderr.strip() or "The update was cut short.") if done.returncode else ""
            self._published = inputs


if __name__ == "__main__":
    try:
        publish(Path(sys.argv[1]))
    except FolderBusy:
        sys.exit(_BUSY)
    except UserError as error:
        sys.exit(str(error))
