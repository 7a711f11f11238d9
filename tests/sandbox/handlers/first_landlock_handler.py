"""The plain handler, in a server that uses only what the first version of Landlock had."""

import landlock.plumbing
from plain_handler import Session  # noqa: F401


def warm_up():
    landlock.plumbing.landlock_abi_version = lambda: 1
