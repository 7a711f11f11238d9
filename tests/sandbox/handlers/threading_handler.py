"""A library that starts a thread in every forked process."""

import os
import threading

from plain_handler import Session  # noqa: F401


def warm_up():
    os.register_at_fork(after_in_child=lambda: threading.Thread(target=threading.Event().wait).start())
