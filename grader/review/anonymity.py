"""Hides who a student is from whoever marks their work."""

import re
from typing import Any, TypeVar

from grader.records import Record
from grader.review.live_class import LiveStudent

R = TypeVar("R", bound=Record)
_BLANK = "\N{MEDIUM SHADE}" * 3
_FREE_TEXT = {"text", "lines", "message", "note", "hint", "traceback", "flags"}
_PATHS = {"file", "files", "path"}
_FILE_NAME = re.compile(r"[^\s`]+\.(?:py|ipynb|pdf|docx?|zip|[qR]?md|txt|html)\b")


def pseudonym(student: LiveStudent) -> str:
    return f"Student {student.key[:6]}"


class NameHider:
    """Blanks a student's name and ids in their work and in its files' names.

    Code is full of words that are also names, such as `max`. So in text, one word of a name is blanked
    only where it has a capital, and the whole name in any case.
    """

    def __init__(self, student: LiveStudent) -> None:
        person = student.marks.person
        words = re.findall(r"[^\W\d_]{2,}", person.name or person.student)
        if len(words) == 1 and person.platform == "canvas":
            # Its download writes "Student One" as onestudent, which could be cut anywhere.
            cuts = range(3, len(words[0]) - 2)
            parts = [part for at in cuts for part in (words[0][:at], words[0][at:])]
        else:
            parts = []
        whole = {
            person.student,
            person.name,
            *("".join(order) for order in (words, words[::-1]) if words[1:]),
        }
        whole |= {person.platform_id} if len(person.platform_id) > 3 else set()
        spellings = {spelling for word in words + parts for spelling in (word.capitalize(), word.upper())}
        self._in_text = re.compile(f"{_any_of(spellings)}|(?i:{_any_of(whole)})")
        self._in_paths = re.compile(
            "|".join(map(re.escape, _longest_first(whole | {*words, *parts}))), re.IGNORECASE
        )

    def text(self, text: str) -> str:
        return self._in_text.sub(_BLANK, _FILE_NAME.sub(lambda found: self.path(found[0]), text))

    def path(self, path: str) -> str:
        return self._in_paths.sub(_BLANK, path)

    def record(self, record: R) -> R:
        return record.model_validate(self._hidden(record.model_dump(), ""))

    def _hidden(self, value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {name: self._hidden(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._hidden(inner, field) for inner in value]
        if isinstance(value, str) and field in _PATHS:
            return self.path(value)
        return self.text(value) if isinstance(value, str) and field in _FREE_TEXT else value


def _longest_first(words: set[str]) -> list[str]:
    return sorted(words - {""}, key=lambda word: (-len(word), word))


def _any_of(words: set[str]) -> str:
    """Matches any of these as a whole word, where an underscore also ends a word."""
    choices = "|".join(map(re.escape, _longest_first(words))) or "(?!)"
    return rf"(?<![^\W_])(?:{choices})(?![^\W_])"
