"""Forks the grader itself, on Linux. No student code runs in these processes."""

import gc
import multiprocessing
import signal
import warnings
from concurrent.futures import ProcessPoolExecutor

from grader.sandbox.linux import die_with_parent


class ForkedPool(ProcessPoolExecutor):
    """Processes that inherit all that is loaded. Make it before the grader has threads of its own at work."""

    def __init__(self, count: int) -> None:
        super().__init__(count, multiprocessing.get_context("fork"), _follow_parent)
        others = set(multiprocessing.active_children())
        gc.freeze()  # or a collection would copy every page that it visits
        with warnings.catch_warnings():
            # The only other thread draws the progress bar, which these processes never touch.
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="multiprocessing")
            self.submit(int)  # the first task makes the pool fork them all
        gc.unfreeze()
        self._forked = set(multiprocessing.active_children()) - others

    def close(self) -> None:
        """Ends the processes at once, whatever they are doing."""
        for process in self._forked:
            process.kill()
        self.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    die_with_parent()
