"""A warm-up that never ends."""

import threading


def warm_up():
    threading.Event().wait()
