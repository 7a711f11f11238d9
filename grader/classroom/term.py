"""Joins the output folders of several assignments into one gradebook and one page."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.adjusting import graded_class
from grader.errors import UserError
from grader.platforms.base import Gradebook, GradebookRow
from grader.platforms.gradebook import rows_of
from grader.platforms.registry import PLATFORMS
from grader.records import write_atomically
from grader.reports.html import render
from grader.results.roster import Person, folded, name_key
from grader.results.settling import why_incomplete
from grader.results.store import load
from grader.results.tables import csv_text, format_number, parse_number
from grader.results.term import TermColumn, TermPart, TermRow, add_up

GRADEBOOK, PAGE = "term.csv", "term.html"


@dataclass
class _Entry:
    """One student in one assignment."""

    person: Person
    ids: dict[str, str]  # those that last beyond the assignment, by who gives them out
    labels: set[str]  # logins, addresses and student numbers, which any platform may use
    part: TermPart


@dataclass(eq=False)
class _Member:
    """One student over the term."""

    entries: dict[int, _Entry] = field(default_factory=dict)  # by the assignment's position
    doubted: set[int] = field(default_factory=set)  # assignments in which a namesake's work may be theirs

    def differs_from(self, entry: _Entry) -> bool:
        ids = (each.ids for each in self.entries.values())
        return any(own[giver] != entry.ids[giver] for own in ids for giver in own.keys() & entry.ids.keys())


@dataclass
class Term:
    columns: list[TermColumn]
    rows: list[TermRow]
    drop: int


def write_term(folders: Sequence[Path], out: Path, weights: Sequence[float] | None, drop: int) -> Term:
    """Without `weights`, each assignment counts by its points."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UserError("A folder is named twice, and would count twice.")
    if weights is not None and (len(weights) != len(folders) or not any(weights)):
        raise UserError(f"Give {len(folders)} weights, one for each folder, and not all of them 0.")
    if drop >= (sum(map(bool, weights)) if weights else len(folders)):
        raise UserError(f"Dropping {drop} would leave no assignment to count.")
    columns, entries = zip(*(_read(folder, out) for folder in folders), strict=True)
    titles = Counter(column.title for column in columns)
    for at, (column, folder) in enumerate(zip(columns, folders, strict=True)):
        column.weight = weights[at] if weights else column.max_score
        column.title += f" ({folder})" * (titles[column.title] > 1)
    rows = sorted(
        (_row(member, columns) for member in _members(entries)), key=lambda row: folded(row.student)
    )
    for row in rows:
        add_up(row, columns, drop)
    term = Term(list(columns), rows, drop)
    try:
        write_atomically(out / GRADEBOOK, _gradebook(term))
        write_atomically(out / PAGE, render("term.html", term=term))
    except OSError as error:
        raise UserError(f"{out} cannot be written: {error.strerror}.") from error
    return term


def _read(folder: Path, out: Path) -> tuple[TermColumn, list[_Entry]]:
    with graded_class(folder) as publisher:
        summaries = {summary.student: summary for summary in publisher.write_class().students}
        if fault := why_incomplete(publisher.assignment):
            raise UserError(f"{folder} cannot count yet, as {fault}")
        if damaged := sorted(set(publisher.students) - summaries.keys()):
            raise UserError(f"The marks of {damaged[0]} in {folder} are damaged. Repeat `grade run` there.")
    points = max((summary.max_score for summary in summaries.values()), default=0)
    if not points:
        raise UserError(f"{folder} has no marks to count.")
    people = [publisher.stamps[student].person for student in summaries]
    gradebook = load(publisher.out.gradebook, Gradebook)
    rows, entries = rows_of(gradebook, [person for person in people if not person.anonymous]), []
    for person in people:
        summary = summaries[person.student]
        report = Path(os.path.relpath(publisher.out.student(person.student).report.resolve(), out.resolve()))
        part = TermPart("settled" if summary.settled else "pending", summary.score, report.as_posix())
        entries.append(_entry(person, gradebook, rows.get(person.student), part))
    matched = {row.id for row in rows.values()}
    for row in gradebook.rows if gradebook else []:
        if row.id not in matched:
            # A mark that is in the export alone was given elsewhere, such as to a group.
            part = TermPart("missing")
            if (grade := parse_number(row.grade)) and row.maximum:
                part = TermPart("settled", grade / row.maximum * points)
            person = Person(student=row.name or row.id, name=row.name, platform_id=row.id)
            entries.append(_entry(person, gradebook, row, part))
    return TermColumn(publisher.assignment.settings.title, points, points), entries


def _entry(person: Person, gradebook: Gradebook | None, row: GradebookRow | None, part: TermPart) -> _Entry:
    known = [(person.platform, "" if person.anonymous else person.platform_id)]
    labels = {person.student} if not (person.platform or row) else set()
    if person.platform and PLATFORMS[person.platform].shared_ids:
        labels |= {person.platform_id, person.student}
    if gradebook and row:
        known.append((gradebook.platform, row.id))
        labels |= {*row.aliases, *(alias.partition("@")[0] for alias in row.aliases)}
        person = person.model_copy(update={"name": row.name or person.name})
        if folded(row.grade) in ("ex", "n/a"):
            part.state = "excused"
    ids = {giver: folded(own) for giver, own in known if giver and own and PLATFORMS[giver].lasting_ids}
    if row and (address := next((alias for alias in row.aliases if "@" in alias), None)):
        ids["address"] = folded(address)
    return _Entry(person, ids, {folded(label) for label in labels} - {""}, part)


def _members(assignments: Sequence[list[_Entry]]) -> list[_Member]:
    """Matches by id, then by login, then by name. Where that leaves a choice, the marks are pending."""
    members: list[_Member] = []
    index: dict[tuple[str, str], list[_Member]] = defaultdict(list)

    def keys(entry: _Entry) -> list[list[tuple[str, str]]]:
        name = "" if entry.person.anonymous else name_key(entry.person.name or entry.person.student)
        return [
            list(entry.ids.items()),
            [("label", label) for label in entry.labels],
            [("name", name)] * bool(name),
        ]

    # Those with the most ids go first, since they tie together the entries that have only one each.
    for at, entries in sorted(
        enumerate(assignments), key=lambda each: -sum(len(e.ids) + len(e.labels) for e in each[1])
    ):
        left = list(entries)
        doubts: dict[int, list[_Member]] = defaultdict(list)  # by the entry's identity
        for step in range(3):
            options = [
                list(
                    {
                        m: None
                        for key in keys(e)[step]
                        for m in index[key]
                        if at not in m.entries and not m.differs_from(e)
                    }
                )
                for e in left
            ]
            claims = Counter(member for found in options for member in found)
            for entry, found in zip(left, options, strict=True):
                if len(found) == 1 and claims[found[0]] == 1:
                    found[0].entries[at] = entry
                else:
                    doubts[id(entry)] += found
            placed = {id(member.entries[at]) for member in claims if at in member.entries}
            left = [entry for entry in left if id(entry) not in placed]
        for entry in left:
            members.append(new := _Member({at: entry}))
            for other in doubts[id(entry)]:
                other.doubted.add(at)
                new.doubted |= other.entries.keys()
            if entry.person.anonymous:
                new.doubted |= set(range(len(assignments)))
        for member in members:
            if at in member.entries:
                for key in (key for step_keys in keys(member.entries[at]) for key in step_keys):
                    index[key].append(member)
    nameless = {at for at, entries in enumerate(assignments) if any(e.person.anonymous for e in entries)}
    for member in members:
        member.doubted |= nameless
    return members


def _row(member: _Member, columns: Sequence[TermColumn]) -> TermRow:
    entries = [member.entries[at] for at in sorted(member.entries)]
    person = next((entry.person for entry in entries if entry.part.report), entries[0].person)
    name = max((entry.person.name for entry in entries), key=lambda name: " " in name)
    row = TermRow(person.student, name, person.platform_id, [])
    for at, column in enumerate(columns):
        if at in member.entries:
            row.parts.append(member.entries[at].part)
        elif at in member.doubted:
            row.parts.append(TermPart("pending"))
            row.notes.append(
                f"{column.title} has work that may be theirs, under the same name or none. "
                "Grade the assignments with --gradebook, which tells students apart."
            )
        else:
            row.parts.append(TermPart("missing"))
    return row


def _gradebook(term: Term) -> str:
    titles = [column.title for column in term.columns]
    table = [["student", "name", "platform_id", *titles, "total_percent", "dropped", "notes"]]
    for row in term.rows:
        cells = [
            part.state if part.state in ("pending", "excused") else format_number(part.score)
            for part in row.parts
        ]
        total = "pending" if row.pending else "" if row.total is None else format_number(row.total)
        parts = list(zip(titles, row.parts, strict=True))
        dropped = "; ".join(title for title, part in parts if part.dropped)
        notes = [*row.notes, *(f"Nothing for {title}." for title, part in parts if part.state == "missing")]
        table.append([row.student, row.name, row.platform_id, *cells, total, dropped, " ".join(notes)])
    return csv_text(table)
