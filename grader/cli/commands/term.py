from pathlib import Path

import click


@click.command("term")
@click.argument(
    "folders",
    metavar="OUT...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--out",
    default="term",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where term.csv and term.html go.",
)
@click.option("--weights", metavar="W,W", help="One for each folder, in their order. Default: their points.")
@click.option(
    "--drop",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Leave out each student's N lowest percentages.",
)
def command(folders: tuple[Path, ...], out: Path, weights: str | None, drop: int) -> None:
    """Join several assignments into one gradebook and one page.

    Each OUT is the output folder of a `grade run`. A total with a pending part is pending.
    """
    from grader.classroom.term import GRADEBOOK, PAGE, write_term
    from grader.reports.wording import counted
    from grader.results.tables import parse_number

    numbers = []
    for word in (weights or "").replace(",", " ").split():
        number = parse_number(word.removesuffix("%"))
        if number is None or number < 0:
            raise click.BadParameter(f"{word!r} is not a number of 0 or more.", param_hint="--weights")
        numbers.append(number)
    term = write_term(folders, out, None if weights is None else numbers, drop)
    pending = sum(row.pending for row in term.rows)
    click.echo(
        f"{counted(len(term.rows), 'student')} over {counted(len(folders), 'assignment')}, "
        f"{pending} with a pending total."
    )
    click.echo(f"See {out / PAGE} and {out / GRADEBOOK}.")
