"""Builds and verifies examples/gallery, and grades right and wrong forms of every model in it."""

from pathlib import Path

import click

from benchmarks.timing.families import time_families
from grader.cli.options import jobs_option, only_option
from grader.locations import BUNDLED_COURSE
from harness.gallery.grading import grade_gallery


@click.command(help=__doc__)
@only_option
@jobs_option
@click.option(
    "--folder",
    type=click.Path(path_type=Path),
    default=BUNDLED_COURSE / "build" / "gallery",
    help="Where to work. Its reference fits are used again.",
)
@click.option("--verbose", "-v", is_flag=True, help="Print what every form was told.")
@click.option("--timing", is_flag=True, help="Time the wrong forms instead, beside PyMC with nutpie.")
@click.option(
    "--peer-seconds",
    default=6.0,
    help="With --timing, stop PyMC after this long or after four times Tadpole's time, whichever is later.",
)
def main(
    only: list[str], jobs: int | None, folder: Path, verbose: bool, timing: bool, peer_seconds: float
) -> None:
    if timing:
        raise SystemExit(not time_families(folder.resolve(), only, jobs, peer_seconds))
    tally = grade_gallery(folder, only, jobs, verbose)
    click.echo(
        f"{tally.verified} of {tally.exercises} exercises built and verified. Of {tally.forms} forms, "
        f"{tally.misjudged} were misjudged and {tally.misexplained} misexplained."
    )
    raise SystemExit(tally.verified < tally.exercises or tally.misjudged + tally.misexplained > 0)


if __name__ == "__main__":
    main()
