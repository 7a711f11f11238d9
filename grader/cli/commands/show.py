from pathlib import Path

import click

from grader.cli.completion import complete_id
from grader.cli.options import course_option


@click.command("show")
@click.argument("exercise", metavar="[ID]", required=False, shell_complete=complete_id)
@course_option
def command(exercise: str | None, course_folder: Path | None) -> None:
    """Show an exercise's statement.

    With no ID, it is for the exercise that comes next.
    """
    from grader.course.course import Course
    from grader.student.guide import print_statement

    print_statement(Course.find(course_folder), exercise)
