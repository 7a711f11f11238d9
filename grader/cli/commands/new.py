from pathlib import Path

import click


@click.command("new")
@click.argument("exercise", metavar="ID")
@click.option("--title", default="New exercise", help="Its title, which also names its files.")
@click.option(
    "--course",
    "folder",
    type=click.Path(path_type=Path),
    envvar="TADPOLE_COURSE",
    help="The course's folder. Default: the nearest one, or else a new course in this folder.",
)
def command(exercise: str, title: str, folder: Path | None) -> None:
    """Start an exercise, and a course for it if there is none."""
    from grader.authoring.new import new_exercise

    for path in new_exercise(exercise, title, folder):
        click.echo(f"Wrote {path}")
    click.echo("It is a small working example. Make it your own, then run: grade build && grade verify")
