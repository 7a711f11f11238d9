"""Phrases that messages all over the grader are made with."""

from collections.abc import Sequence

_MAX_LISTED = 12


def listing(names: Sequence[str]) -> str:
    """Joins names as a sentence would: "a, b and c". A very long list ends in "and others"."""
    *first, last = [*names[:_MAX_LISTED], "others"] if len(names) > _MAX_LISTED else names or ["nothing"]
    return f"{', '.join(first)} and {last}" if first else last
