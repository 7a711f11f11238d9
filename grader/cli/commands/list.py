from pathlib import Path

import click

from grader.cli.options import course_option


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
@course_option
def command(as_json: bool, course_folder: Path | None) -> None:
    """List the exercises, with your progress and what comes next."""
    from grader.course.course import Course
    from grader.student.guide import print_list

    print_list(Course.find(course_folder), as_json)
