from pathlib import Path

import click


@click.command("override")
@click.argument("student")
@click.argument("exercise")
@click.argument("score")
@click.option(
    "--out",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The output folder of `grade run`.",
)
@click.option("--check", default="", metavar="NAME", help="Set this check's mark, not the whole exercise's.")
@click.option("--comment", "-m", required=True, help="Why. The student sees it in the report.")
def command(student: str, exercise: str, score: str, out: Path, check: str, comment: str) -> None:
    """Set a mark by hand. It survives every regrade.

    STUDENT is a folder name, platform id or name. With `late` as the EXERCISE, SCORE is the number of
    days past the student's own deadline, extension included. The override is added to overrides.csv,
    and every output is brought up to date.
    """
    from grader.classroom.adjusting import add_override
    from grader.reports.wording import counted, one_line, out_of

    summary = add_override(out, student, exercise, check, score, comment)
    pending = f", with {counted(summary.pending, 'mark')} pending" if summary.pending else ""
    click.echo(f"{one_line(summary.student)} now has {out_of(summary.score, summary.max_score)}{pending}.")
    if summary.late_note:
        click.echo(summary.late_note)
