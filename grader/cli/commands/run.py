import gc
import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from grader.cli.options import course_option, fit_option, jobs_option, only_option


@click.command("run")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where marks and reports go. A run carries on from what is there.",
)
@only_option
@fit_option
@jobs_option
@course_option
@click.option("--regrade", is_flag=True, help="Grade everything again, even what has not changed.")
@click.option("--trust-code", is_flag=True, help="Run student code unconfined, with your own rights.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster with this scheduler.")
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your Canvas gradebook export or Moodle grading worksheet, to be filled in as upload.csv.",
)
@click.option("--gradebook-column", metavar="TITLE", help="The Canvas assignment to fill in, by title or id.")
@click.option("--json", "as_json", is_flag=True, help="Print the class's marks as JSON.")
def command(submissions: Path, out: Path, course_folder: Path | None, as_json: bool, **options: Any) -> None:
    """Grade a whole class.

    SUBMISSIONS is a folder with one subfolder per student, or a platform's zip. Exits with 0 when
    everyone got a verdict, whatever the marks, and with 1 when the grader failed on someone
    or lacks a package.
    """
    if options["gradebook_column"] and not options["gradebook"]:
        raise click.UsageError("--gradebook-column needs --gradebook.")
    from grader.classroom.conditions import RunOptions, early_sandbox
    from grader.course.folders import CourseFolders

    chosen = RunOptions(**options)
    launcher = early_sandbox(CourseFolders.find(course_folder), submissions, out, chosen)
    with launcher or nullcontext():
        from grader.classroom.run import run_class
        from grader.course.course import Course
        from grader.reports.terminal import print_class

        outcome = run_class(Course.find(course_folder), submissions, out, chosen, launcher)
    gc.freeze()  # spares the exit a last collection of everything that Numba loaded
    if as_json:
        click.echo(json.dumps(outcome.model_dump(mode="json")))
    else:
        print_class(outcome.students, outcome.findings, out)
    raise SystemExit(0 if outcome.complete else 1)
