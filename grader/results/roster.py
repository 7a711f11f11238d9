"""Who is in the class, and whom an instructor means by a name or an id."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from grader.errors import UserError
from grader.records import Record


class Person(Record):
    """What the download says of a student."""

    student: str
    name: str = ""
    platform: str = ""
    platform_id: str = ""
    anonymous: bool = False  # the platform hides who it is, so the id is not the gradebook's
    feedback_path: str = ""  # what the platform wants a returned report to be called


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def name_key(name: str) -> str:
    """Gives the same key for "One, Student", "Student One" and "student_one"."""
    return " ".join(sorted(re.split(r"[\s,_]+", folded(name))))


def squashed(name: str) -> str:
    """Gives what is left of a name in a platform's file names, which lose spaces and punctuation."""
    return re.sub(r"[\W_]", "", folded(name))


def name_list(names: Iterable[str]) -> str:
    return "; ".join(names)  # a name may hold a comma


class Roster:
    def __init__(self, people: Iterable[Person]) -> None:
        self._students: set[str] = set()
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_squashed_name: dict[str, set[str]] = defaultdict(set)
        for person in people:
            self._students.add(person.student)
            for label in filter(None, (person.student, person.platform_id)):
                self._by_id[folded(label)].add(person.student)
            self._by_name[name_key(person.name or person.student)].add(person.student)
            if squashed(person.name):
                self._by_squashed_name[squashed(person.name)].add(person.student)

    def find(self, label: str, source: str) -> str | None:
        """Finds a student by folder name, platform id or name. `source` is where the label was written."""
        if label in self._students:
            return label
        found = sorted(self._by_id.get(folded(label)) or self._named(label))
        if len(found) > 1:
            raise UserError(f"{source}: {label!r} could be {' or '.join(found)}. Write one of those.")
        return found[0] if found else None

    def _named(self, name: str) -> set[str]:
        """Canvas writes "Student One" as onestudent, and any word may begin the family name."""
        words = name.split()
        turns = (squashed("".join(words[at:] + words[:at])) for at in range(len(words)))
        on_canvas = (self._by_squashed_name.get(turn, set()) for turn in turns)
        return self._by_name.get(name_key(name), set()).union(*on_canvas)
