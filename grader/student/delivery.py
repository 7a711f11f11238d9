"""Sends a check's result to the terminal, and to the files and services that were asked for."""

import json
import os
import secrets
import sys
import webbrowser
from dataclasses import dataclass
from pathlib import Path

from grader.errors import writing_to
from grader.platforms.classroom50 import classroom50_result
from grader.reports import github
from grader.reports.terminal import print_student
from grader.reports.wording import one_line
from grader.results.student import StudentResult
from grader.student.work import SUFFIXES


@dataclass
class Delivery:
    as_json: bool = False
    report: Path | None = None
    open_report: bool = False
    junit: Path | None = None
    github: bool = False
    classroom50: bool = False

    def send(self, result: StudentResult) -> None:
        self._print(result)
        if self.junit:
            from grader.reports.junit import junit_xml

            _write(self.junit, junit_xml(result))
        if self.github and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            _write(Path(summary), github.job_summary(result), "a")
        if self.classroom50:
            _write(Path("result.json"), classroom50_result(result, os.environ))
            _write(Path("release-body.md"), github.job_summary(result))
        if self.report:
            from grader.reports.html import student_report

            _write(self.report, student_report(result))
            print(f"Report: {self.report}", file=sys.stderr)
            if self.open_report:
                self.open_report = False  # one tab, however often the work is saved
                webbrowser.open(self.report.resolve().as_uri())

    def _print(self, result: StudentResult) -> None:
        token = secrets.token_hex(16)
        if self.github:  # the runner would take a line of a student's text for a command
            print(f"::stop-commands::{token}")
        if self.as_json:
            print(json.dumps(result.model_dump(mode="json")))
        else:
            print_student(result)
        sys.stdout.flush()
        for warning in _warnings(result):
            print(one_line(warning), file=sys.stdout if self.github else sys.stderr)
        if self.github:
            print(f"::{token}::\n{github.annotations(result)}", end="", flush=True)


def _warnings(result: StudentResult) -> list[str]:
    unread = [file for file in result.files if not file.graded and file.path.endswith(SUFFIXES)]
    faults = [exercise for exercise in result.exercises if exercise.status == "grader_fault"]
    return [
        *(f"{file.path} was not read: {file.note}." for file in unread),
        *(f"{e.id}: try `grade doctor`, or show your instructor this: {' '.join(e.flags)}" for e in faults),
    ]


def _write(path: Path, text: str, mode: str = "w") -> None:
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
