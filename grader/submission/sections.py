"""Tells apart the exercises in a file that answers several, since many ask for the same names."""

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.submission.files import SourceFile
from grader.submission.selector import Script
from grader.submission.statements import IMPORTS, Statement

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


def answers_in(statement: Statement, names: Collection[str]) -> set[str]:
    """Importing an answer is not giving it."""
    return set() if isinstance(statement.node, IMPORTS) else statement.binds.intersection(names)


def section_owners(script: Script, catalogue: Catalogue) -> list[str | None]:
    """For each statement, the exercise under whose heading, or before whose check(), it stands."""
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
    """The file as it stands at the end of one exercise's section. Lines keep their numbers."""
    statements = script.statements
    last_own: dict[str, int] = {}
    last_free: dict[str, int] = {}
    foreign: dict[int, set[str]] = {}
    for index, (statement, owner) in enumerate(zip(statements, owners, strict=True)):
        for name in statement.binds.intersection(catalogue[exercise]):
            if owner == exercise:
                last_own[name] = index
            elif owner and name in catalogue[owner]:
                foreign.setdefault(index, set()).add(name)
            else:
                last_free[name] = index
    section = [index for index, owner in enumerate(owners) if owner == exercise]
    end = max([-1, *section, *(last_free | last_own).values()])
    settled = set(catalogue[exercise]).union(*(statement.binds for statement in statements[: end + 1]))

    lines = script.file.text.split("\n")
    for index, statement in enumerate(statements):
        if index <= end:
            shared = set(catalogue[exercise]).intersection(catalogue.get(owners[index] or "", ()))
            # An exercise may go on with a whole set of an earlier one's models, unless it makes its own.
            borrowed = len(shared) > 1 and (in_own_file or not shared.intersection(last_own))
            keep = all(index < last_own[n] if n in last_own else borrowed for n in foreign.get(index, ()))
        else:  # a helper further down is welcome, if it changes nothing above
            keep = isinstance(statement.node, (ast.FunctionDef, ast.ClassDef, ast.Assign, *IMPORTS))
            keep = keep and bool(statement.binds) and not statement.binds & settled
        if not keep:
            lines[statement.first - 1 : statement.last] = [""] * (statement.last - statement.first + 1)
    # Text outside statements goes too, so that a remark under another exercise changes nothing here.
    used = {number for s in statements for number in range(s.first, s.last + 1)}
    text = "\n".join(line if number in used else "" for number, line in enumerate(lines, 1))
    return script.file.model_copy(update={"text": text})
