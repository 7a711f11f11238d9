"""GitHub Actions: a job summary in Markdown, and annotations on the student's own lines."""

import re
from collections.abc import Iterator

from grader.reports import advice
from grader.reports.release import before_release
from grader.reports.wording import (
    OUTCOMES,
    STAND_IN,
    exercise_state,
    measurements_text,
    one_line,
    out_of,
    printable,
)
from grader.results.student import StudentResult
from grader.submission.files import Location

# GitHub's limits. It drops the whole of a summary that is too long.
SUMMARY_BYTES = 2**20
ANNOTATIONS_PER_LEVEL = 10
MESSAGE_LENGTH = 4096

_CUT_SHORT = "\nThe rest is too long to show here. See the report.\n"
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def job_summary(result: StudentResult) -> str:
    """To be appended to the file that $GITHUB_STEP_SUMMARY names."""
    summary = "".join(f"{line}\n" for line in _summary_lines(before_release(result))).encode()
    if len(summary) <= SUMMARY_BYTES:
        return summary.decode()
    return summary[: summary.rindex(b"\n", 0, SUMMARY_BYTES - len(_CUT_SHORT)) + 1].decode() + _CUT_SHORT


def annotations(result: StudentResult) -> str:
    """Lines for standard output. Each is one whole command, whatever a student's text holds."""
    result = before_release(result)
    errors = [
        _annotation(
            "error",
            f"{fix.exercise.id} {fix.subject}",
            f"{fix.message}\nHint: {fix.hint}" if fix.hint else fix.message,
            fix.location or fix.exercise.file,
        )
        for fix in advice.fixes(result)
    ]
    if missing := ", ".join(exercise.id for exercise in advice.unanswered(result)):
        errors.append(_annotation("error", "No answer found", missing, None))
    warnings = [
        _annotation("warning", f"{exercise.id} marks pending", reason, exercise.file)
        for exercise in result.exercises
        for reason in dict.fromkeys(check.message for check in exercise.checks if check.outcome == "pending")
    ]
    return "".join(errors[:ANNOTATIONS_PER_LEVEL] + warnings[:ANNOTATIONS_PER_LEVEL])


def _annotation(level: str, title: str, message: str, place: Location | str | None) -> str:
    properties = {}
    if isinstance(place, str):
        properties = {"file": place}
    elif place and place.cell:  # a line of a cell is not a line of the notebook's file
        properties, message = {"file": place.file}, f"{place}: {message}"
    elif place:
        properties = {"file": place.file, "line": str(place.line)}
    properties["title"] = title
    listed = ",".join(f"{key}={one_line(text).translate(_IN_PROPERTY)}" for key, text in properties.items())
    return f"::{level} {listed}::{printable(message or title)[:MESSAGE_LENGTH].translate(_IN_MESSAGE)}\n"


def _summary_lines(result: StudentResult) -> Iterator[str]:
    yield f"## Score {out_of(result.score, result.max_score)}\n\n{advice.standing(result)}\n"
    if stand_ins := ", ".join(exercise.id for exercise in result.exercises if exercise.stand_in_data):
        yield f"{_text(stand_ins)} used {STAND_IN}.\n"
    if fixes := advice.fixes(result):
        yield "### What to fix first\n"
    for fix in fixes:
        place = f" ({_text(str(fix.location))})" if fix.location else ""
        hint = f"<br>**Hint:** {_text(fix.hint)}" if fix.hint else ""
        yield f"1. **{_text(f'{fix.exercise.id} {fix.subject}')}**{place}<br>{_text(fix.message)}{hint}"
    yield "\n### Marks\n\n| Exercise | Result | Marks |\n| --- | --- | --: |"
    for exercise in result.exercises:
        marks = out_of(exercise.score, exercise.max_score)
        yield _row(f"{exercise.id} {exercise.title}", exercise_state(exercise)[1], marks)
    for exercise in result.exercises:
        if exercise.status != "missing":
            yield f"\n<details><summary>Checks of {exercise.id}</summary>\n"
            yield "| Check | Result | Marks | Measured |\n| --- | --- | --: | --- |"
            for check in exercise.checks:
                marks = out_of(check.score, check.max_score)
                yield _row(check.name, OUTCOMES[check.outcome], marks, measurements_text(check))
            yield "\n</details>"


def _row(*cells: str) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    """One line that Markdown shows as it is: no tag, link, mention, formula or end of a cell."""
    return re.sub(r"[\\`*_\[\]<>&|~$#@!:]|(?<=www)\.", r"\\\g<0>", one_line(text))
