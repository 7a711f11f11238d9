"""A term's marks: each student's assignments, weighted, with the lowest dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from grader.results.totals import hundredths

PartState = Literal["settled", "pending", "missing", "excused"]


@dataclass
class TermColumn:
    title: str
    max_score: float
    weight: float


@dataclass
class TermPart:
    state: PartState
    score: float = 0
    report: str = ""  # its path from the term's folder
    dropped: bool = False


@dataclass
class TermRow:
    student: str
    name: str
    platform_id: str
    parts: list[TermPart]
    total: float | None = None  # in percent; None while a part is pending, or if all are excused
    notes: list[str] = field(default_factory=list)

    @property
    def pending(self) -> bool:
        return any(part.state == "pending" for part in self.parts)


def add_up(row: TermRow, columns: Sequence[TermColumn], drop: int) -> None:
    """Sets the total and drops the lowest parts. While one is pending, the lowest are not known."""
    counted = [
        (part.score / column.max_score, column.weight, part)
        for part, column in zip(row.parts, columns, strict=True)
        if part.state != "excused" and column.weight
    ]
    if row.pending or not counted:
        return
    # Of two equally low marks, dropping the heavier helps the student more.
    counted.sort(key=lambda each: (round(each[0], 9), -each[1]))
    dropped = min(drop, len(counted) - 1)
    for _, _, part in counted[:dropped]:
        part.dropped = True
    kept = counted[dropped:]
    row.total = hundredths(
        100 * sum(share * weight for share, weight, _ in kept) / sum(each[1] for each in kept)
    )
