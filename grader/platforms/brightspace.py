"""Brightspace: `<user id>-<assignment id> - <name> - <date> <time>`, as a folder or before a file's name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from grader.platforms.base import Platform, Upload, unprefixed
from grader.submission.entries import FileEntry

_WORD = r"[^\W\d_]+\.?"
_DATE = rf"{_WORD} \d\d?,? \d{{4}}|\d\d?\.? (?:de )?{_WORD},? (?:de )?\d{{4}}|\d{{1,4}}[-.]\d\d?[-.]\d{{1,4}}"
_NAME = re.compile(
    rf"(?P<id>\d+)-\d+ ?- ?(?P<name>.+?) ?[-_] ?(?P<when>(?P<date>{_DATE}),? "
    r"(?P<hour>\d\d?)[_h]?(?P<minute>\d\d)(?:\s?(?P<half>[AP])\.?M\.?)?)(?: ?[-_] ?(?P<file>.+))?",
    re.IGNORECASE,
)
# How the months start in English, French, Spanish, Portuguese, German and Dutch.
_MONTHS = ["jan|ene", "f", "m[aä]r|mrt|maa", "a[pvb]r", "ma[iy]|mei", "jun|juin", "jul|juil", "a[uog]"]
_MONTHS += ["se", "o[ckut]", "nov", "d"]


def uploads(entries: Sequence[FileEntry]) -> Iterator[Upload]:
    index = next((entry for entry in entries if entry.name == "index.html"), None)
    for entry in entries:
        if match := _NAME.fullmatch(entry.name):
            submitted = _moment(match)
            unread = (
                f"The time of submission, {match['when']}, could be read in more than one way or in none."
            )
            yield Upload(
                student=f"{match['name']}_{match['id']}",
                source=[entry],
                index=index,
                files=unprefixed(entry, match["file"]),
                name=match["name"],
                platform_id=match["id"],
                attempt=match["when"],
                submitted=submitted,
                notes=[] if submitted else [unread],
            )


def _moment(match: re.Match[str]) -> datetime | None:
    numbers = [int(number) for number in re.findall(r"\d+", match["date"])]
    word = max(re.findall(_WORD, match["date"].casefold()), key=len, default="")
    if word:
        month = next((number for number, start in enumerate(_MONTHS, 1) if re.match(start, word)), 0)
        numbers = [numbers[1], month, numbers[0]]
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].upper() == "P")
    year, month, day = numbers
    with suppress(ValueError):
        if year > 1999:  # 01-02-2027 is in January or in February
            return datetime(year, month, day, hour, int(match["minute"]))
    return None


PLATFORM = Platform("Brightspace", uploads)
