"""Imports one module of a library whose package would import far more."""

import importlib
import importlib.util
import sys
import threading
from functools import cache
from types import ModuleType

_importing = threading.Lock()


@cache
def module_alone(name: str) -> ModuleType:
    """Imports `package.module` without running the package's `__init__.py`."""
    package = name.partition(".")[0]
    with _importing:
        if package in sys.modules or (spec := importlib.util.find_spec(package)) is None:
            return importlib.import_module(name)
        sys.modules[package] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module(name)
        finally:
            del sys.modules[package]  # so that an ordinary import still gets the whole package
