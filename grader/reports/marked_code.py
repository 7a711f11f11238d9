"""Lays out a student's code for templates/code.html: highlighted, with each remark under its line."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from markupsafe import Markup

from grader.records import digest
from grader.reports import advice
from grader.reports.wording import file_and_cell, place_within, printable
from grader.results.code import Excerpt
from grader.results.exercise import ExerciseResult, Outcome
from grader.submission.files import Location


@dataclass
class Remark:
    location: Location | None
    tone: Outcome
    message: str
    hint: str = ""


@dataclass
class CodeLine:
    number: int
    html: Markup
    indent: int  # a line that has to wrap goes on from here
    remarks: list[Remark]
    anchor: str


@dataclass
class Listing:
    place: str  # the file, and the cell of a notebook
    lines: list[CodeLine]


@dataclass
class MarkedCode:
    listings: list[Listing]
    unplaced: list[Remark]  # differences and comments whose lines the result does not carry

    def shows(self, hint: str) -> bool:
        lines = (line for listing in self.listings for line in listing.lines)
        return any(remark.hint == hint for line in lines for remark in line.remarks)


def marked_code(exercise: ExerciseResult, everything: bool = False) -> MarkedCode:
    """Leaves out the excerpts on which there is nothing to say, unless `everything` is asked for."""
    comments = [
        Remark(each.location, "deferred", f"Your instructor says: {each.text}") for each in exercise.comments
    ]
    differences = [*_difference_remarks(exercise), *comments]
    remarks = differences + list(_other_remarks(exercise))
    listings = []
    for excerpt in exercise.code:
        own = [(r.location.line, r) for r in remarks if r.location and excerpt.holds(r.location)]
        if own or everything:
            start = excerpt.start
            lines = [
                CodeLine(
                    number,
                    html,
                    len(text) - len(text.lstrip()),
                    [remark for line, remark in own if line == number],
                    line_anchor(exercise.id, start.model_copy(update={"line": number})),
                )
                for number, html, text in zip(count(start.line), highlighted(excerpt), excerpt.lines)
            ]
            listings.append(Listing(file_and_cell(start), lines))
    unplaced = [r for r in differences if not any(r.location and e.holds(r.location) for e in exercise.code)]
    return MarkedCode(listings, unplaced)


def line_anchor(exercise_id: str, place: Location | str) -> str:
    """Names a line within a report, for links from the class page."""
    return f"line-{digest(exercise_id, str(place))[:8]}"


def highlighted(excerpt: Excerpt) -> list[Markup]:
    """Gives the HTML of each line. Pygments escapes the text, and closes its tags at every line's end."""
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    text = "".join(f"{printable(line)}\n" for line in excerpt.lines)
    html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[: len(excerpt.lines)]]


def _difference_remarks(exercise: ExerciseResult) -> Iterator[Remark]:
    for shared in advice.shared_differences(exercise):
        places = shared.locations
        yield Remark(
            places[0] if places else None, "failed", shared.difference.message, shared.difference.hint
        )
        for place in places[1:]:
            yield Remark(place, "failed", f"The same as at {place_within(places[0], place)}.")


def _other_remarks(exercise: ExerciseResult) -> Iterator[Remark]:
    for fix in advice.exercise_fixes(exercise):
        a_choice = fix.of_check and all(check.kind == "conclusion" for check in fix.checks)
        if not (fix.has_differences or a_choice or fix.urgency == advice.Urgency.UNWRITTEN):
            yield Remark(fix.location, "failed", fix.message, fix.hint)
    pending = (c for c in exercise.checks if c.outcome == "pending" and not c.written)
    for check in {(check.message, str(check.location)): check for check in pending}.values():
        yield Remark(check.location, "pending", check.message, check.hint)
