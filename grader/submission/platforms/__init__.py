"""One module a platform. Each declares its `PLATFORM`, and is found by being here."""

import importlib
import pkgutil
from functools import cache

from grader.submission.uploads import Platform


@cache
def platforms() -> dict[str, Platform]:
    """By the module's name, which is what stored marks call the platform."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}").PLATFORM for name in names}


def has_shared_ids(name: str) -> bool:
    return name in platforms() and platforms()[name].shared_ids


def has_squashed_names(name: str) -> bool:
    return name in platforms() and platforms()[name].squashed_names
