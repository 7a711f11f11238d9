"""Whether this machine can confine student code."""


def confinement_problem() -> str | None:
    return "this version has no confinement"
