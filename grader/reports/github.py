"""GitHub Actions: a job summary in Markdown, and annotations on the student's own lines."""

import re
from collections.abc import Iterator, Sequence

from grader.phrases import listing
from grader.reports import advice
from grader.reports.release import before_release
from grader.reports.wording import (
    OUTCOMES,
    STAND_IN,
    exercise_state,
    measurements_text,
    one_line,
    out_of,
    places_within,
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
    """Gives the Markdown to append to the file that $GITHUB_STEP_SUMMARY names."""
    summary = "".join(f"{line}\n" for line in _summary_lines(before_release(result))).encode()
    if len(summary) <= SUMMARY_BYTES:
        return summary.decode()
    return summary[: summary.rindex(b"\n", 0, SUMMARY_BYTES - len(_CUT_SHORT)) + 1].decode() + _CUT_SHORT


def annotations(result: StudentResult) -> str:
    """Gives lines for standard output. Each is one whole command, whatever a student's text holds."""
    result = before_release(result)
    problems = [problem for fix in advice.fixes(result) for problem in _problems(fix)]
    if missing := ", ".join(exercise.id for exercise in advice.unanswered(result)):
        problems.append(("No answer found", missing, None))
    # Each level has its own limit, so what does not fit among the errors is shown as notices.
    if (rest := len(problems) - 2 * ANNOTATIONS_PER_LEVEL) > 0:
        problems[-rest - 1 :] = [(f"{rest + 1} more to fix", "The job's summary lists them all.", None)]
    errors = [
        _annotation("error" if number < ANNOTATIONS_PER_LEVEL else "notice", *problem)
        for number, problem in enumerate(problems)
    ]
    warnings = [
        _annotation("warning", f"{exercise.id} marks pending", reason, exercise.file)
        for exercise in result.exercises
        for reason in dict.fromkeys(
            check.message for check in exercise.checks if check.outcome == "pending" and not check.written
        )
    ]
    return "".join(errors + warnings[:ANNOTATIONS_PER_LEVEL])


def _problems(fix: advice.Fix) -> Iterator[tuple[str, str, Location | str | None]]:
    """Gives a title, a message and a place for each line that has to change."""

    def with_hint(message: str, hint: str) -> str:
        return f"{message}\nHint: {hint}" if hint else message

    exercise = fix.exercise
    if not fix.has_differences:
        yield f"{exercise.id} {fix.subject}", with_hint(fix.message, fix.hint), fix.location or exercise.file
    for shared in fix.differences:
        title, difference = f"{exercise.id} {listing(shared.models)}", shared.difference
        places: Sequence[Location | str | None] = shared.locations or [exercise.file]
        for place in places:
            yield title, with_hint(difference.message, difference.hint), place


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
        place = f" ({_text(fix.place)})" if fix.location else ""
        yield "<br>".join([f"1. **{_text(f'{fix.exercise.id} {fix.subject}')}**{place}", *_advice_lines(fix)])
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


def _advice_lines(fix: advice.Fix) -> Iterator[str]:
    said = [] if fix.has_differences else [(fix.message, fix.hint)]
    for shared in fix.differences:
        places = places_within(shared.locations, fix.location)
        said.append(
            (
                f"{places}: {shared.difference.message}" if places else shared.difference.message,
                shared.difference.hint,
            )
        )
    for message, hint in said:
        yield _text(message)
        if hint:
            yield f"**Hint:** {_text(hint)}"
    if fix.repeats:
        yield _text(fix.repeats_note)


def _row(*cells: str) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    """Escapes text so that Markdown shows it as it is, on one line, with no tag, link, mention or formula."""
    return re.sub(r"[\\`*_\[\]<>&|~$#@!:]|(?<=www)\.", r"\\\g<0>", one_line(text))
