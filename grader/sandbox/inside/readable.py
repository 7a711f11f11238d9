"""Which paths confined code may read: Python, its libraries and little else."""

import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.sandbox.startup import PACKAGE

# Not all of /usr: containers often keep a project in /usr/src.
_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
)
# Any installed copy of this package carries the solutions, not just the copy that is running.
_COURSES = ("grader/_course", "python*/*-packages/grader/_course")


@dataclass(frozen=True)
class Readable:
    folders: list[Path]  # with all that is in them
    files: list[Path]
    names_only: list[Path]  # folders above something hidden, which imports still have to list


def readable_paths(hidden: Iterable[Path]) -> Readable:
    """Lists the paths that give access to the libraries and to nothing that is `hidden`.

    A library inside a hidden folder stays readable, and a hidden folder inside a library stays hidden.
    """
    roots = {path.resolve() for path in (*map(Path, _SYSTEM), *_libraries()) if path.exists()}
    courses = [course for root in roots for pattern in _COURSES for course in root.glob(pattern)]
    secrets = {path.resolve() for path in (*hidden, *courses)}
    above_secrets = {folder for secret in secrets for folder in secret.parents}

    # Landlock can only allow, so a folder with a secret in it is allowed entry by entry.
    whole, names_only, pending = set[Path](), set[Path](), list(roots)
    while pending:
        path = pending.pop()
        if path in secrets or path in names_only:
            continue
        if path in above_secrets:
            names_only.add(path)
            pending += [entry for entry in path.iterdir() if not entry.is_symlink()]
        else:
            whole.add(path)
    # Every child pays for each rule, so none is kept that a folder above it makes needless.
    needed = [path for path in whole if whole.isdisjoint(path.parents)]
    folders = [path for path in needed if path.is_dir()]
    return Readable(folders, list(set(needed) - set(folders)), list(names_only))


def _libraries() -> Iterator[Path]:
    """Yields the libraries' folders. All of sys.path will not do: an editable install adds its repository."""
    yield PACKAGE
    yield from (Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    yield from (Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib"))
    yield from map(Path, site.getsitepackages())
    yield from (path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages"))
    for name, module in list(sys.modules.items()):
        if "." not in name and (origin := getattr(module, "__dict__", {}).get("__file__")):
            file = Path(origin).resolve()
            if file.name == "__init__.py":
                yield file.parent
                yield file.parent.with_name(f"{name}.libs")  # where wheels keep shared libraries
