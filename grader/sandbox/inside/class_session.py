"""The session of a class run. Its server also loads what many students import, once for them all."""

import importlib

from grader.sandbox.inside import session
from grader.sandbox.inside.session import Session

__all__ = ["Session", "warm_up"]


def warm_up() -> None:
    session.warm_up()
    importlib.import_module("scipy.stats")
