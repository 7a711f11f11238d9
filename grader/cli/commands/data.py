"""`grade data`"""

from pathlib import Path

import click

from grader.cli.options import course_option


@click.group("data")
def command() -> None:
    """Get the real data sets that the course does not include."""


@command.command("fetch")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the files from this folder instead of the network.",
)
@course_option
def fetch_command(source: Path | None, course_folder: Path | None) -> None:
    """Download the real data sets, to replace their simulated stand-ins."""
    from grader.course.course import Course
    from grader.course.fetch import downloadable, fetch

    folders = [home.data for home in Course.find(course_folder).homes]
    wanted = [(data, name) for data in folders for name in downloadable(data)]
    if not wanted:
        click.echo("This course has no data sets to download.")
    for data, name in wanted:
        state = "fetched and verified" if fetch(data, name, source, progress=True) else "already here"
        click.echo(f"{name}: {state}, at {data.download_path(name)}")
