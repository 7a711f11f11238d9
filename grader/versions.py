"""Digests of the engine's own code, so that an upgrade redoes the work that it could change."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from grader.locations import PACKAGE, TEMPLATES
from grader.records import digest


@cache
def marking_version() -> str:
    folders = (
        "model",
        "tracing",
        "sampling",
        "submission",
        "course",
        "sandbox",
        "compare",
        "checks",
        "judging",
        "authoring",
    )
    return _digest([*PACKAGE.glob("*.py"), *_sources(folders), PACKAGE / "results" / "exercise.py"])


@cache
def reporting_version() -> str:
    templates = (path for path in TEMPLATES.rglob("*") if path.is_file())
    return _digest([*_sources(("results", "reports", "platforms", "classroom")), *templates])


def _sources(folders: Iterable[str]) -> list[Path]:
    return [path for folder in folders for path in (PACKAGE / folder).rglob("*.py")]


def _digest(paths: list[Path]) -> str:
    return digest(*sorted(path.read_text(encoding="utf-8", errors="replace") for path in paths))
