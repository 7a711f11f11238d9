"""Works out which exercises a file answers, from its name, its headings and what it defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from grader.submission.names import stem
from grader.submission.sections import Catalogue, answers_in, owners_by_neighbours, section_owners
from grader.submission.selector import Script


class Evidence(IntEnum):
    DEFINITIONS = 1
    LABEL = 2  # a heading, the stub's docstring, a check() call, or the id further on in the path
    NAME = 3


@dataclass
class Claims:
    evidence: dict[str, Evidence]
    owners: list[str | None]  # of each statement


def claims_of(script: Script, catalogue: Catalogue) -> Claims:
    owners = section_owners(script, catalogue)
    named = list(ids_starting(stem(script.file.path), catalogue))
    wanted = {name for names in catalogue.values() for name in names}
    defined = {name for statement in script.statements for name in answers_in(statement, wanted)}
    defined |= wanted.intersection(script.file.in_prose)  # so that the student is told of the Markdown cell
    if defined:
        # The H2 of `H2_ada.ipynb` may be the number of a homework, so a name alone claims nothing.
        bound = {name for statement in script.statements for name in statement.binds} | defined
        named = [exercise for exercise in named if bound.intersection(catalogue[exercise])]
    evidence = {owner: Evidence.LABEL for owner in owners if owner} | dict.fromkeys(named, Evidence.NAME)
    if not evidence:
        words = re.findall(r"[^\W\d_]+\d*", script.file.path.casefold())
        mentioned = [e for e, names in catalogue.items() if e.casefold() in words and defined & set(names)]
        evidence = dict.fromkeys(mentioned, Evidence.LABEL)
    explained = {name for exercise in evidence for name in catalogue[exercise]}
    evidence |= dict.fromkeys(_best_fits(defined, explained, catalogue), Evidence.DEFINITIONS)
    if len(evidence) > 1 and len(set(owners) - {None}) < 2 and not (named and set(owners) - {None, *named}):
        owners = owners_by_neighbours(script, {exercise: catalogue[exercise] for exercise in evidence})
    elif named:
        first = next((index for index, owner in enumerate(owners) if owner), len(owners))
        owners[:first] = [named[0]] * first
    return Claims(evidence, owners)


def ids_starting(name: str, catalogue: Catalogue) -> Iterator[str]:
    """Yields W1 for `w1_tanks` and `w1tanks` but not for `w10`, and both W1 and H1 for `w1 and h1`."""
    name = name.casefold()
    while True:
        starts = [e for e in catalogue if re.match(rf"{re.escape(e.casefold())}(?!\d|(?<!\d)[^\W_])", name)]
        if not starts:
            return
        yield (exercise := max(starts, key=len))
        name = re.sub(r"^(?:[-_ ,+&]|and)*", "", name[len(exercise) :])


def _best_fits(defined: set[str], explained: set[str], catalogue: Catalogue) -> Iterator[str]:
    """Yields the fewest exercises that account for what a file defines, but none of two that fit alike."""
    left = defined - explained
    while left:
        fit = {
            exercise: (len(left.intersection(names)), len(defined.intersection(names)) / len(set(names)))
            for exercise, names in catalogue.items()
            if left.intersection(names)
        }
        best = [exercise for exercise in fit if fit[exercise] == max(fit.values())]
        names = left.intersection(catalogue[best[0]])
        if not any(names <= set(catalogue[other]) for other in best[1:]):
            yield best[0]
        left -= names
