from pathlib import Path

import click

from grader.cli.options import course_option, only_option


@click.command("handout")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@only_option
@click.option("--notebooks", is_flag=True, help="Write the stubs as Jupyter notebooks.")
@click.option(
    "--colab", is_flag=True, help="Add notebooks for Google Colab, each with the grader and its data."
)
@course_option
def command(folder: Path, only: list[str], notebooks: bool, colab: bool, course_folder: Path | None) -> None:
    """Write the students' copy of the course.

    It holds stubs, data, the public key and a build of the grader, and no solution. Run again on the
    same DIR, it updates the files that nobody has changed, and keeps the others.
    """
    from grader.authoring.handout import handed_out, write_handout
    from grader.course.course import Course

    course = Course.find(course_folder)
    ids = course.select(only, had=handed_out(folder))
    for name in write_handout(course, ids, folder, notebooks, colab):
        click.echo(f"Kept {name}, which someone has changed.")
    click.echo(f"Wrote {', '.join(ids)} to {folder}. Students start with {folder / 'README.md'}")
