from pathlib import Path

import click


@click.command("new")
@click.argument("exercise", metavar="ID")
@click.option("--title", help="Its title, which also names its files.")
@click.option("--from", "original", metavar="ID", help="Copy this built-in exercise, with its data.")
@click.option(
    "--course",
    "folder",
    type=click.Path(path_type=Path),
    envvar="TADPOLE_COURSE",
    help="The course's folder. Default: the nearest one, or else a new course in this folder.",
)
def command(exercise: str, title: str | None, original: str | None, folder: Path | None) -> None:
    """Start an exercise, and a course for it if there is none."""
    from grader.authoring.new import new_exercise

    for line in new_exercise(exercise, title, folder, original):
        click.echo(line)
    click.echo("Make it your own, then run: grade build && grade verify")
