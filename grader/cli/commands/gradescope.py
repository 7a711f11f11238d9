from pathlib import Path

import click

from grader.cli.options import course_option, only_option


@click.command("gradescope")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="autograder.zip",
    show_default=True,
    help="The zip to write.",
)
@only_option
@click.option(
    "--minutes",
    type=click.IntRange(1, 40),
    default=10,
    show_default=True,
    help="The assignment's autograder timeout. Grading stops just short of it.",
)
@course_option
def command(out: Path, only: list[str], minutes: int, course_folder: Path | None) -> None:
    """Write a Gradescope autograder.

    The zip holds the solutions and the private key, so it is for Gradescope alone.
    """
    from grader.course.course import Course
    from grader.platforms.gradescope.bundle import write_autograder

    course = Course.find(course_folder)
    course.require_built()
    ids = course.select(only)
    points = write_autograder(course, ids, out, minutes)
    if stand_ins := [name for name in ids if any(dataset.stand_in for dataset in course.datasets(name))]:
        click.echo(f"{', '.join(stand_ins)} will use simulated data. For the real data: grade data fetch")
    click.echo(f"Wrote {out}, for {', '.join(ids)}. Set the autograder's points to {points:g}.")
    click.echo("It holds the solutions: upload it to Gradescope, and give it to no student.")
