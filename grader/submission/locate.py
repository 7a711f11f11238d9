"""Finds the file that answers an exercise among a student's files."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from grader.submission.claims import Claims, Evidence, claims_of, ids_starting
from grader.submission.files import SourceFile
from grader.submission.names import find_module, newest
from grader.submission.parsing import Broken
from grader.submission.sections import Catalogue, view
from grader.submission.selector import Script
from grader.submission.statements import Statement

MAX_IMPORTS = 500  # that are looked for among the files, for one exercise

_Frozen = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Located:
    file: SourceFile
    siblings: list[SourceFile] = field(default_factory=list)  # the student's files that it imports
    note: str = ""  # how it was chosen, where that is not obvious


def locate(files: Sequence[SourceFile], exercise_id: str, catalogue: Catalogue) -> Located | None:
    """`catalogue` has the answer names of every exercise of the course, not only of those being graded."""
    frozen = tuple((exercise, tuple(names)) for exercise, names in catalogue.items())
    return _shelf(tuple(map(_Key, files)), frozen).locate(exercise_id)


@dataclass(frozen=True)
class _Key:
    file: SourceFile

    def __hash__(self) -> int:
        return hash((self.file.path, self.file.text))


@lru_cache(maxsize=16)
def _shelf(keys: tuple[_Key, ...], catalogue: _Frozen) -> "_Shelf":
    return _Shelf([key.file for key in keys], dict(catalogue))


class _Entry:
    """One file, parsed only if it comes into question."""

    def __init__(self, file: SourceFile, catalogue: Catalogue) -> None:
        self.file = file
        self._catalogue = catalogue

    @cached_property
    def script(self) -> Script:
        return Script(self.file)

    @cached_property
    def _claims(self) -> Claims:
        return claims_of(self.script, self._catalogue)

    def evidence(self, exercise: str) -> Evidence | None:
        texts = self.file.path.casefold(), self.file.text
        hinted = exercise.casefold() in texts[0] or any(n in texts[1] for n in self._catalogue[exercise])
        return self._claims.evidence.get(exercise) if hinted else None

    def script_for(self, exercise: str) -> Script:
        if len(self._claims.evidence) == 1:
            return self.script
        named = self._claims.evidence[exercise] == Evidence.NAME
        return Script(view(self.script, self._claims.owners, exercise, self._catalogue, named))


class _Shelf:
    def __init__(self, files: list[SourceFile], catalogue: Catalogue) -> None:
        self._files = files
        self._catalogue = catalogue
        self._entries = {id(file): _Entry(file, catalogue) for file in files}

    def locate(self, exercise: str) -> Located | None:
        chosen = self._choose(exercise)
        if chosen is None:
            return None
        script, note = chosen
        return Located(script.file, self._siblings(script), note)

    def _choose(self, exercise: str) -> tuple[Script, str] | None:
        candidates = []
        for entry in self._entries.values():
            if evidence := entry.evidence(exercise):
                script = entry.script_for(exercise)
                worked = any(_is_worked(script, name) for name in self._catalogue[exercise])
                candidates.append(((worked, evidence), script, script is not entry.script))
        if not candidates:
            return None
        best = max(rank for rank, _, _ in candidates)
        file = newest([script.file for rank, script, _ in candidates if rank == best])
        script, is_section = next((script, part) for _, script, part in candidates if script.file is file)
        notes = []
        if is_section:
            notes.append(f"{file.path} answers several exercises; its part for {exercise} was graded.")
        elif best[1] != Evidence.NAME:
            notes.append(f"{file.path} was taken for {exercise} by what it holds.")
        for rank, other, _ in candidates:
            if other is not script:
                why = "is an older copy" if rank == best else f"is less clearly meant for {exercise}"
                why = "has no answers yet" if best[0] and not rank[0] else why
                notes.append(f"Graded {file.path}, not {other.file.path}, which {why}.")
        return script, " ".join(notes[:6])

    def _siblings(self, main: Script) -> list[SourceFile]:
        found: dict[tuple[str, str], SourceFile] = {}
        waiting = [main]
        allowance = iter(range(MAX_IMPORTS))
        while waiting:
            importer = waiting.pop()
            # A handout that is handed in whole has a copy of this package, which is no work of the student's.
            modules = (name for name in _imported_modules(importer) if name.partition(".")[0] != "grader")
            for module, _ in zip(dict.fromkeys(modules), allowance, strict=False):
                script = self._module(module, importer.file)
                if script is None or script.file == main.file:
                    continue
                key = script.file.path, script.file.text
                if key not in found:
                    found[key] = script.file.model_copy(update={"imported_as": []})
                    waiting.append(script)
                if module not in found[key].imported_as:
                    found[key].imported_as.append(module)
        return list(found.values())

    def _module(self, module: str, importer: SourceFile) -> Script | None:
        file = find_module(module, importer, self._files)
        named = self._entries[id(file)].script if file else None
        exercise = next(ids_starting(module.rpartition(".")[2], self._catalogue), None)
        if exercise is None:
            return named
        # An exercise's module is what is graded for it, unless it is a helper such as w1_tools.
        if named and named.file.path.endswith(f"{module.rpartition('.')[2]}.py"):
            answers = [name for name in self._catalogue[exercise] if named.definition(name)]
            if not answers or any(_is_worked(named, name) for name in answers):
                return named
        chosen = self._choose(exercise)
        return chosen[0] if chosen else named


def _imported_modules(script: Script) -> Iterator[str]:
    for statement in script.statements:
        for node in () if isinstance(statement.node, Broken) else ast.walk(statement.node):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module or ""
                yield from (f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)


def _is_worked(script: Script, name: str) -> bool:
    statement = script.definition(name)
    if statement is None:
        return any(effects.patterns for effects in script.effects)
    return not _is_placeholder(statement)


def _is_placeholder(statement: Statement) -> bool:
    match statement.node:
        case ast.Assign(value=ast.Constant(value=None)) | ast.AnnAssign(value=ast.Constant(value=None)):
            return True
        case ast.FunctionDef(body=body):
            idle = (s for s in body if isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))
            return all(isinstance(s, ast.Raise | ast.Pass) for s in set(body) - set(idle))
    return False
