"""Runs the part of a student's file that one answer needs. Nothing is read from disk."""

import ast
import builtins
import importlib.util
import itertools
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from grader.sandbox.inside.namespace import Namespace, NotDefined
from grader.sandbox.inside.spellings import refuse_ignored_arguments
from grader.submission.files import Location, SourceFile
from grader.submission.names import find_module
from grader.submission.selector import Script

__all__ = ["NotDefined", "Workspace"]

_serial = itertools.count()


class Workspace:
    def __init__(self, main: SourceFile, siblings: Sequence[SourceFile] = ()) -> None:
        refuse_ignored_arguments()
        self.main = main
        self.files = [main, *siblings]
        self._scripts: dict[int, Script | None] = {}
        self._namespaces: dict[int, list[Namespace]] = {}

    def load(self, name: str) -> Any:
        """Raises NotDefined, or what the student's code raised.

        When something fails that only the body of a function uses, the error is raised as the
        function reaches for it: a branch that is never taken costs nothing.
        """
        return self._load(self.main, name)

    def location(self, name: str) -> Location | None:
        statement = self._script(self.main).definition(name)
        return self.main.location(getattr(statement.node, "lineno", statement.first)) if statement else None

    def _load(self, file: SourceFile, name: str) -> Any:
        script = self._script(file)
        needed = script.needed(name)
        namespaces = self._namespaces.setdefault(id(file), [])
        # A second one is rare: an earlier answer changed an object that this one must see unchanged.
        namespace = next((namespace for namespace in namespaces if namespace.can_run(needed)), None)
        if namespace is None:
            namespace = Namespace(script, f"_submission_{next(_serial)}", self._importer(file))
            namespaces.append(namespace)
        return namespace.load(name, needed)

    def _script(self, file: SourceFile) -> Script:
        def star_names(module: str) -> set[str] | None:
            sibling = None if _is_installed(module) else find_module(module, file, self.files)
            if sibling is None:
                return None
            if id(sibling) in self._scripts and self._scripts[id(sibling)] is None:
                return set()  # the two import each other
            statements = self._script(sibling).statements
            deleted = {name for s in statements if isinstance(s.node, ast.Delete) for name in s.binds}
            return {name for s in statements for name in s.binds - deleted if not name.startswith("_")}

        script = self._scripts.setdefault(id(file), None) or Script(file, star_names)
        self._scripts[id(file)] = script
        return script

    def _importer(self, file: SourceFile) -> Callable[..., ModuleType]:
        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            if (level or not _is_installed(name)) and (module := self._module(name, file)):
                top = name.partition(".")[0]
                return module if fromlist else self._module(top, file) or self._view(top, None, file)
            return builtins.__import__(name, None, None, fromlist, 0)

        return import_

    def _module(self, name: str, importer: SourceFile) -> ModuleType | None:
        file = find_module(name, importer, self.files) if name else None
        folders = {part for other in self.files for part in PurePosixPath(other.path).parts[:-1]}
        is_package = not name or name.rpartition(".")[2] in folders
        is_package |= any(module.startswith(f"{name}.") for f in self.files for module in f.imported_as)
        return self._view(name, file, importer) if file or is_package else None

    def _view(self, name: str, file: SourceFile | None, importer: SourceFile) -> ModuleType:
        """A module whose attributes are loaded as they are asked for."""

        def attribute(wanted: str) -> Any:
            if not wanted.startswith("__"):
                try:
                    if file:
                        return self._load(file, wanted)
                except NotDefined:
                    pass
                if inner := self._module(f"{name}.{wanted}".lstrip("."), importer):
                    return inner
            raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

        view = ModuleType(name)
        vars(view).update(__getattr__=attribute, __file__=file.path if file else None)
        if file:
            # For a star import inside a block, which cannot be taken name by name.
            names = {name for statement in self._script(file).statements for name in statement.binds}
            vars(view)["__all__"] = sorted(names.intersection(re.findall(r"\b[^\W_]\w*", importer.text)))
        return view


def _is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "__main__":
        return True
    spec = importlib.util.find_spec(top) if top else None
    # A bare folder on the path is no package, and a script in the current folder is the student's.
    return bool(spec and spec.origin and Path(spec.origin).parent != Path.cwd())
