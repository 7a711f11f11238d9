"""A difference from the reference, in words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Difference:
    # "prior:<parameter>", "likelihood", "link", "index:<parameter>", "term:<parameter>", "data" or "names"
    term: str
    message: str
    hint: str = ""
    label: str = ""  # the same for all students who made this mistake; the message if empty
    variable: str | None = None  # the student's own, to find its line


def listing(names: list[str], most: int = 12) -> str:
    names = [name[:60] for name in names[:most]] + ["others"] * (len(names) > most)
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names) or "nothing"


IGNORES_DATA = Difference(
    "data",
    "The likelihood does not use the outcomes in `data`: with other outcomes there, the model is unchanged.",
    "Pass the outcome column of the function's own argument as `observed`, not a copy loaded elsewhere.",
)
