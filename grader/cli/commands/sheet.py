from pathlib import Path

import click

from grader.cli.options import course_option, only_option


@click.command("sheet")
@click.argument("out", metavar="FILE.html", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--solutions", is_flag=True, help="Write the solution sheet, with code, estimates and answers.")
@only_option
@course_option
def command(out: Path, solutions: bool, only: list[str], course_folder: Path | None) -> None:
    """Write a problem sheet to print, or a solution sheet.

    It is one web page with typeset maths, which needs no network. Print it from a browser.
    """
    from grader.course.course import Course
    from grader.reports.sheets import write_sheet

    course = Course.find(course_folder)
    ids = course.select(only)
    write_sheet(course, ids, out, solutions)
    click.echo(f"Wrote the {'solutions' if solutions else 'problems'} of {', '.join(ids)} to {out}")
