import json
from dataclasses import asdict
from pathlib import Path

import click

from grader.cli.options import course_option

_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@course_option
def command(as_json: bool, course_folder: Path | None) -> None:
    """Test the installation, the data and the sandbox.

    Says how to mend what fails, and then exits with 1.
    """
    from rich.console import Console
    from rich.text import Text

    from grader.student.doctor import examine

    console, findings = Console(soft_wrap=True, quiet=as_json), []
    for finding in examine(course_folder):
        findings.append(finding)
        words = f" {finding.subject}: {finding.detail} {finding.remedy}".rstrip()
        console.print(Text.assemble((f"{finding.state:4}", _COLOURS[finding.state]), words))
    if as_json:
        click.echo(json.dumps([asdict(finding) for finding in findings]))
    raise SystemExit(1 if any(finding.state == "fail" for finding in findings) else 0)
