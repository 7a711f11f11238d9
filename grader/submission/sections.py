"""Tells apart the exercises in a file that answers several, since many ask for the same names."""

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.submission.files import SourceFile
from grader.submission.selector import Script
from grader.submission.statements import IMPORTS, CodeStatement

Catalogue = Mapping[str, Sequence[str]]

# A comment, a Markdown heading or a docstring that starts with what may be an id: "## Exercise 13M1".
_HEADING = re.compile(
    r"(?P<lead>#|r?\"\"\"|r?''')[-#=*_%~\s]*(?:\d+[.)] +)?"
    r"(?i:(?:exercise|problem|question|task|part)[\s:*]+)?"
    r"\d*(?P<id>[^\W\d_][^\W_]*)(?P<rest>.*)"
)
# What follows an id in prose or in commented-out code: "# W1's model", "# m1 = tank_model(d)".
_NOT_A_TITLE = re.compile(
    r"['’(\[,]|[._](?!\w*\.?(?:py|ipynb)\b)\w| *=(?!=)| +(?:is|was|has|had|and|or|uses|used|shows|gave)\b"
)
_CHECK = re.compile(r"(?:\w+\.)?check\(\s*[\"'](\w+)[\"']|[!%].*\bgrade check (\w+)\s*$")


def answers_in(statement: CodeStatement, names: Collection[str]) -> set[str]:
    """Gives those of the names that a statement defines. Importing an answer does not define it."""
    return set() if isinstance(statement.node, IMPORTS) else statement.binds.intersection(names)


def section_owners(script: Script, catalogue: Catalogue) -> list[str | None]:
    """Gives, for each statement, the exercise under whose heading, or before whose check(), it stands."""
    starts: list[int] = [0]
    owners: list[str | None] = [None]
    headed = False
    for line, exercise, is_heading in _markers(script.file.text, catalogue):
        if not (is_heading or headed):
            owners[-1] = exercise
        starts.append(line)
        owners.append(exercise if is_heading else owners[-1] if headed else None)
        headed = is_heading
    spans = [bisect_right(starts, statement.first) - 1 for statement in script.statements]
    real = {
        span
        for span, statement in zip(spans, script.statements, strict=True)
        if answers_in(statement, catalogue.get(owners[span] or "", ()))
    }
    # A heading with none of its exercise's answers beneath it was only a remark.
    for span in range(1, len(owners)):
        if span not in real and owners[span]:
            owners[span] = owners[span - 1]
    return [owners[span] if span in real or span else None for span in spans]


def _markers(text: str, catalogue: Catalogue) -> Iterator[tuple[int, str, bool]]:
    ids = {exercise.casefold(): exercise for exercise in catalogue}
    previous = ""
    for number, line in enumerate(text.split("\n"), 1):
        heading = _HEADING.match(previous + line if previous in ('"""', 'r"""') else line) or _HEADING.match(
            line
        )
        if heading and heading["id"].casefold() in ids and not _NOT_A_TITLE.match(heading["rest"]):
            yield number, ids[heading["id"].casefold()], True
        elif (check := _CHECK.match(line)) and (name := (check[1] or check[2]).casefold()) in ids:
            yield number, ids[name], False
        previous = line


def owners_by_neighbours(script: Script, claims: Catalogue) -> list[str | None]:
    """Without headings, each definition of a shared name goes with the unshared answer before it."""
    owners: list[str | None] = []
    current = None
    definitions = Counter(name for statement in script.statements for name in statement.binds)
    for statement in script.statements:
        asking = [exercise for exercise, names in claims.items() if answers_in(statement, names)]
        current = asking[0] if len(asking) == 1 else current
        repeated = len(asking) > 1 and any(definitions[name] > 1 for name in statement.binds)
        owners.append(current if len(asking) == 1 or repeated else None)
    return owners


def view(
    script: Script, owners: Sequence[str | None], exercise: str, catalogue: Catalogue, in_own_file: bool
) -> SourceFile:
    """Gives the file as it stands at the end of one exercise's section. Lines keep their numbers.

    `owners` has the exercise that each statement belongs to. All that is left out becomes blank lines,
    comments too, so that a change under another exercise does not have this one graded again.
    """
    section = _Section(script.statements, owners, exercise, catalogue, in_own_file)
    above, below = script.statements[: section.end + 1], script.statements[section.end + 1 :]
    taken = section.names.union(*(statement.binds for statement in above))
    kept = [statement for index, statement in enumerate(above) if not section.would_inherit(index)]
    kept += [statement for statement in below if _is_new_helper(statement, taken)]
    # Statements can share a line, which goes if any of them does.
    numbers = _line_numbers(kept) - _line_numbers(set(script.statements) - set(kept))
    lines = script.file.text.split("\n")
    text = "\n".join(line if number in numbers else "" for number, line in enumerate(lines, 1))
    return script.file.model_copy(update={"text": text})


class _Section:
    """Where one exercise's answers are defined among a file's statements, which are known by their index."""

    def __init__(
        self,
        statements: Sequence[CodeStatement],
        owners: Sequence[str | None],
        exercise: str,
        catalogue: Catalogue,
        in_own_file: bool,
    ) -> None:
        self.names = set(catalogue[exercise])
        self._statements = statements
        self._in_own_file = in_own_file
        # For each statement, the names that both this exercise and the statement's own exercise ask for.
        self._shared = [
            self.names.intersection(catalogue[owner]) if owner and owner != exercise else set()
            for owner in owners
        ]
        own = [index for index, owner in enumerate(owners) if owner == exercise]
        self._last_own = {name: index for index in own for name in statements[index].binds & self.names}
        # An answer that the section lacks may stand outside it, where no other exercise asks for it.
        outside = {
            name: index
            for index, statement in enumerate(statements)
            for name in statement.binds & (self.names - self._shared[index] - self._last_own.keys())
        }
        self.end = max([-1, *own, *outside.values()])

    def would_inherit(self, index: int) -> bool:
        """Tells whether a statement is another exercise's answer that would pass for one of this one's."""
        shared = self._shared[index]
        # M2 may go on with all of M1's models. A single shared name, such as `model`, is only a coincidence.
        continues = len(shared) > 1 and (self._in_own_file or shared.isdisjoint(self._last_own))
        return any(
            index > self._last_own[name] if name in self._last_own else not continues
            for name in self._statements[index].binds & shared
        )


def _is_new_helper(statement: CodeStatement, taken: set[str]) -> bool:
    """A definition below the section is welcome, if it changes nothing that stands above."""
    defines = isinstance(statement.node, (ast.FunctionDef, ast.ClassDef, ast.Assign, *IMPORTS))
    return defines and bool(statement.binds) and statement.binds.isdisjoint(taken)


def _line_numbers(statements: Collection[CodeStatement]) -> set[int]:
    return {number for statement in statements for number in range(statement.first, statement.last + 1)}
