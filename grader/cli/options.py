"""Options that several commands share."""

from pathlib import Path

import click

from grader.cli.completion import complete_id


def _split_ids(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name for value in values for name in value.replace(",", " ").split()]


course_option = click.option(
    "--course",
    "course_folder",
    type=click.Path(exists=True, path_type=Path),
    envvar="TADPOLE_COURSE",
    help="The course's folder or its course.toml. Default: the nearest one, or the built-in course.",
)
only_option = click.option(
    "--only",
    multiple=True,
    callback=_split_ids,
    shell_complete=complete_id,
    metavar="ID,ID",
    help="Only these exercises.",
)
fit_option = click.option(
    "--fit",
    type=click.Choice(["auto", "always"]),
    default="auto",
    show_default=True,
    help="'always' samples even the models that are shown to be the same as the reference.",
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), help="How many exercises at once. Default: one per core."
)
