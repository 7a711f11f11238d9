"""Which top-level statements an answer depends on."""

import ast
import builtins
import copy
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from grader.submission.effects import ANY_NAME, EffectFinder, Effects
from grader.submission.files import SourceFile
from grader.submission.parsing import Broken, split
from grader.submission.statements import IMPORTS, Statement, own_scope

# Given a module's name: the names in it if it is one of the student's files, else None.
StarNames = Callable[[str], Iterable[str] | None]


class Script:
    """A file's top-level statements, which are known by their index."""

    def __init__(self, file: SourceFile, star_names: StarNames = lambda module: None) -> None:
        self.file = file
        self.statements = [
            Statement(node, piece.first, piece.last)
            for piece in split(file)
            for node in _as_imported(piece.node, star_names)
        ]

    @cached_property
    def effects(self) -> list[Effects]:
        finder = EffectFinder()
        last_binder: dict[str, object] = {}
        found = []
        for statement in self.statements:
            effects = Effects()
            if not isinstance(statement.node, Broken):
                with suppress(RecursionError):
                    effects = finder.effects(statement.node)
                imports = [node for node in own_scope(statement.node) if isinstance(node, IMPORTS)]
                last_binder |= dict.fromkeys(statement.binds)
                last_binder |= {name: node for node in imports for name in Statement(node, 0, 0).binds}
            # Patching a library is no part of an answer.
            effects.contents = {n for n in effects.contents if not isinstance(last_binder.get(n), ast.Import)}
            effects.attributes = {n for n in effects.attributes if not last_binder.get(n)}
            found.append(effects)
        return found

    def changes(self, index: int) -> set[str]:
        """The names whose objects a statement changes in place."""
        return self.effects[index].contents | self.effects[index].attributes

    def touches(self, index: int) -> set[str]:
        return self.statements[index].binds | self.effects[index].rebinds | self.changes(index)

    def needed(self, name: str) -> list[int]:
        """The statements to run, in order, for `name` to be as the whole file would leave it."""
        end = len(self.statements)
        chosen: set[int] = set()
        # A name, where it is read, and where the functions that it holds may be called.
        waiting = [(name, end, end)]
        seen = set(waiting)
        while waiting:
            wanted, read_at, called_at = waiting.pop()
            for index in self._sources(wanted, read_at):
                chosen.add(index)
                statement = self.statements[index]
                now, later = statement.reads
                wants = {(other, index, called_at) for other in now}
                wants |= {(other, index, index) for other in now | later if statement.calls}
                wants |= {(other, called_at, called_at) for other in later}
                # `partial(build, PRIORS)` holds the object itself, and so sees later changes to it.
                wants |= {(other, self._last_change(other, index) + 1, called_at) for other in now}
                waiting += wants - seen
                seen |= wants
        return sorted(chosen)

    def definition(self, name: str) -> Statement | None:
        """The last statement that binds `name`."""
        return next((statement for statement in reversed(self.statements) if name in statement.binds), None)

    def may_bind(self, index: int, name: str) -> bool:
        """Whether a star import or a write to globals() could be where `name` comes from."""
        if self.statements[index].imports_all:
            return True
        patterns = self.effects[index].patterns
        if ANY_NAME in patterns:
            return name in self._quoted or not (name in self._writers or hasattr(builtins, name))
        return any(re.fullmatch(pattern, name) for pattern in patterns)

    def _sources(self, name: str, position: int) -> Iterator[int]:
        """The statements that make `name` what it is just before `position`."""
        writers = self._writers.get(name, [])
        since = -1
        for index in reversed(writers[: bisect_left(writers, position)]):
            yield index
            if name in self.statements[index].replaces:
                since = index
                break
        yield from (i for i in self._open_ended if since < i < position and self.may_bind(i, name))

    def _last_change(self, name: str, position: int) -> int:
        """The last in-place change to a plain container that is read at `position`."""
        last = position - 1
        if any(_makes_container(self.statements[i].node) for i in self._sources(name, position)):
            for index in (i for i in self._writers.get(name, []) if i > position):
                if name in self.statements[index].binds:
                    break
                last = index
        return last

    @cached_property
    def _writers(self) -> dict[str, list[int]]:
        writers = defaultdict(list)
        for index in range(len(self.statements)):
            for name in self.touches(index):
                writers[name].append(index)
        return dict(writers)

    @cached_property
    def _open_ended(self) -> list[int]:
        return [
            i for i, effects in enumerate(self.effects) if effects.patterns or self.statements[i].imports_all
        ]

    @cached_property
    def _quoted(self) -> set[str]:
        return set(re.findall(r"[\"'](\w+)(?=[\"'])", self.file.text))


def _makes_container(node: object) -> bool:
    match node:
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            made_by = getattr(getattr(value, "func", None), "id", None)
            return isinstance(value, ast.List | ast.Dict | ast.Set) or made_by in ("list", "dict", "set")
    return False


def _as_imported(node: ast.stmt | Broken, star_names: StarNames) -> Iterator[ast.stmt | Broken]:
    """The statement as it acts when the file is imported, with an import of its own for each name."""
    match node:
        case ast.If(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]), orelse=otherwise) if (
            "__name__" in (getattr(left, "id", None), getattr(right, "id", None))
        ):
            yield from otherwise
        case ast.ImportFrom(module="__future__") | ast.AnnAssign(value=None):
            pass
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            if (
                aliases[0].name == "*"
                and (names := star_names(getattr(node, "module", None) or "")) is not None
            ):
                aliases = [ast.copy_location(ast.alias(name), aliases[0]) for name in sorted(names)]
            for alias in aliases:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        case _:
            yield node
