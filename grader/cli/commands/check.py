import gc
from pathlib import Path
from typing import Any

import click

from grader.cli.completion import complete_id_or_path
from grader.cli.options import course_option, fit_option, jobs_option
from grader.effort import FitMode

_FILE = click.Path(dir_okay=False, path_type=Path)


def _not_work(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() in (".py", ".ipynb"):
        raise click.BadParameter(f"it names the file to write, and would overwrite {path}.")
    return path


@click.command("check")
@click.argument("targets", nargs=-1, metavar="[ID or PATH]...", shell_complete=complete_id_or_path)
@click.option("--watch", is_flag=True, help="Check again whenever you save.")
@click.option("--open", "open_report", is_flag=True, help="Show the report, with its plots, in a browser.")
@click.option("--report", type=_FILE, callback=_not_work, help="Write the report to this HTML file.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--junit", type=_FILE, callback=_not_work, help="Write JUnit XML to this file.")
@click.option("--github", is_flag=True, help="Write a job summary and annotations for GitHub Actions.")
@click.option("--classroom50", is_flag=True, help="Write Classroom 50's result.json, and exit with 0.")
@fit_option
@jobs_option
@course_option
def command(
    targets: tuple[str, ...],
    watch: bool,
    fit: FitMode,
    jobs: int | None,
    course_folder: Path | None,
    **outputs: Any,
) -> None:
    """Check your own work.

    With no PATH it reads the course's exercises/ folder. With no ID it checks the exercises that the
    paths answer, or else all of them. Exits with 0 when all that was checked passes, and with 1 when not.
    """
    from grader.sandbox.launcher import FOR_MANY, FOR_ONE, Launcher

    # First of all, so that PyMC loads there while everything else loads here.
    with Launcher(confined=False, handler=FOR_ONE if len(targets) == 1 else FOR_MANY) as launcher:
        from grader.course.course import Course
        from grader.student.checking import Checker, all_passed
        from grader.student.delivery import Delivery
        from grader.student.progress import state_folder
        from grader.student.terminal_check import check_on_save, check_once
        from grader.student.work import Selection

        course, delivery = Course.find(course_folder), Delivery(**outputs)
        if delivery.open_report and not delivery.report:
            delivery.report = state_folder(course) / "report.html"
        selection, checker = Selection.parse(course, targets), Checker(course, launcher, fit, jobs)
        if watch:
            return check_on_save(selection, checker, delivery)
        result = check_once(selection, checker, delivery)
    gc.freeze()  # spares the exit a last collection of everything that Numba loaded
    raise SystemExit(0 if all_passed(result) or delivery.classroom50 else 1)
