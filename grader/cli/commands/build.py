from pathlib import Path

import click

from grader.cli.options import course_option, jobs_option, only_option
from grader.effort import workers


@click.command("build")
@course_option
@only_option
@jobs_option
@click.option("--force", is_flag=True, help="Make stubs and probes again even where nothing has changed.")
def command(course_folder: Path | None, only: list[str], jobs: int | None, force: bool) -> None:
    """Make the stubs and the key from the solutions."""
    from grader.authoring.build import build
    from grader.course.course import Course

    built = build(Course.find(course_folder), only, workers(jobs), click.echo, force)
    click.echo(
        f"Built {len(built)} of the exercises. Next: grade verify" if built else "The key is up to date."
    )
