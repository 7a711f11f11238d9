"""Pairs of answers that share text which the rest of the class does not have. Evidence, never a penalty."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.classroom.fingerprints import excerpt
from grader.results.store import OutFolder, load
from grader.results.stored import Passage, StudentMarks
from grader.results.student import SimilarPair

LEAST_SHARED = 30  # fingerprints; about two or three lines
LEAST_SHARE = 0.7
LARGEST_RING = 8  # text that more students have is ordinary, and this bounds the pairs per fingerprint
MOST_PAIRS = 50


def similar_pairs(out: OutFolder, students: Sequence[str], exercise_ids: Sequence[str]) -> list[SimilarPair]:
    prints: dict[tuple[str, str], dict[str, Sequence[int]]] = defaultdict(dict)
    for student in students:
        for exercise, passage in _passages(out, student).items():
            for view, hashes in passage.prints.items():
                prints[exercise, view][student] = array("I", hashes)

    found: dict[tuple[str, str], list[tuple[int, float, str]]] = defaultdict(list)
    for (exercise, _), answers in prints.items():
        for pair, shared, share in _standing_out(answers) if exercise in exercise_ids else ():
            found[pair].append((shared, share, exercise))

    strongest = sorted(found, key=lambda pair: (-sum(shared for shared, _, _ in found[pair]), pair))
    pairs = []
    for pair in strongest[:MOST_PAIRS]:
        _, share, clearest = max(found[pair])
        first, second = (_passages(out, student)[clearest] for student in pair)
        excerpts = excerpt(first, second), excerpt(second, first)
        exercises = sorted({exercise for _, _, exercise in found[pair]}, key=exercise_ids.index)
        pairs.append(SimilarPair(students=pair, exercises=exercises, share=share, excerpts=excerpts))
    return pairs


def _standing_out(prints: dict[str, Sequence[int]]) -> Iterator[tuple[tuple[str, str], int, float]]:
    """Each pair, the unusual fingerprints that it shares, and their share of the smaller answer's."""
    ring = max(2, min(LARGEST_RING, len(prints) // 4))
    holders: dict[int, list[str]] = defaultdict(list)
    for student in sorted(prints):
        for fingerprint in prints[student]:
            holders[fingerprint].append(student)
    unusual: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for students in holders.values():
        if len(students) <= ring:
            unusual.update(students)
            shared.update(combinations(students, 2))
    for pair, count in shared.items():
        share = count / min(unusual[student] for student in pair)
        if count >= LEAST_SHARED and share >= LEAST_SHARE:
            yield pair, count, round(share, 3)


def _passages(out: OutFolder, student: str) -> dict[str, Passage]:
    marks = load(out.student(student).marks, StudentMarks)
    stored = marks.exercises if marks and not marks.problem else {}
    return {exercise: kept.passage for exercise, kept in stored.items() if kept.passage}
