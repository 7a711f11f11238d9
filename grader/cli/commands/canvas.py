from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from grader.classroom.handing_back import CanvasMark, PushPlan


@click.group("canvas")
def command() -> None:
    """Fetch work from Canvas, and hand back marks and reports.

    ADDRESS is that of the assignment's page, such as https://canvas.example.edu/courses/12/assignments/345.
    The access token is read from the environment variable CANVAS_API_TOKEN.
    """


@command.command()
@click.argument("address")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="submissions")
def pull(address: str, folder: Path) -> None:
    """Fetch every attempt into FOLDER, for `grade run`.

    ADDRESS is that of the assignment's page, and CANVAS_API_TOKEN holds the token. FOLDER is `submissions`
    by default. A repeat fetches only what is new. Exits with 1 if some files did not come.
    """
    from grader.platforms.canvas import pull as pulling
    from grader.platforms.canvas.api import CanvasClient
    from grader.reports.wording import counted, one_line

    client = CanvasClient(address)
    try:
        outcome = pulling.pull(client, folder)
    except OSError as error:
        raise click.ClickException(f"The pull stopped: {error}. Put that right, and repeat it.") from error
    click.echo(
        f"{folder} has {counted(outcome.students, 'submission')}, with "
        f"{counted(outcome.new_files, 'new file')}. "
        f"{counted(outcome.without_work, 'student')} handed in nothing."
    )
    for failure in outcome.failures:
        click.echo(one_line(failure), err=True)
    click.echo(
        "Repeat this command to fetch the rest."
        if outcome.failures
        else f"Next: grade run {folder} --out marks"
    )
    raise SystemExit(1 if outcome.failures else 0)


@command.command()
@click.argument("address")
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option(
    "--reports/--no-reports",
    default=None,
    help="Send the reports now, or not at all. Default: once nobody can still hand in.",
)
def push(address: str, out: Path, yes: bool, dry_run: bool, reports: bool | None) -> None:
    """Send the settled marks and the reports in OUT.

    ADDRESS is that of the assignment's page, and CANVAS_API_TOKEN holds the token. It shows what would
    change, and asks first. A repeat sends only what Canvas lacks. Exits with 1 if Canvas does not have all
    that was sent.
    """
    from grader.classroom import handing_back
    from grader.classroom.adjusting import graded_class
    from grader.platforms.canvas.api import CanvasClient
    from grader.reports.terminal import progress
    from grader.reports.wording import counted, one_line

    client = CanvasClient(address)
    with graded_class(out) as publisher:
        plan = handing_back.plan_push(publisher, client, reports)
        _show(plan)
        if dry_run or not plan.changes:
            return
        if not yes:
            click.confirm("Send these?", abort=True)
            # The question may have waited for long, and the review desk saves without holding the folder.
            again = handing_back.plan_push(publisher, client, reports)
            if list(map(_change, again.changes)) != list(map(_change, plan.changes)):
                raise click.ClickException("Something changed meanwhile, so nothing was sent. Push again.")
            plan = again
        sent = plan.changes
        with progress(len(sent), "Sending") as advance:
            failures = handing_back.push(publisher, client, plan, advance)
    for line in [*failures, *(f"Not recorded: {_change(each)}" for each in plan.changes)]:
        click.echo(one_line(line), err=True)
    for each in sent:
        if (member := each.members[0]).points_deducted:
            click.echo(one_line(f"{each.student}: Canvas took {member.points_deducted:g} off for lateness."))
    done = sum(not (each.lacks_grade or each.lacks_report) for each in sent)
    click.echo(f"Read back from Canvas: {done} of {counted(len(sent), 'change')} recorded.")
    if plan.changes:
        click.echo("It is safe to repeat this command.")
        raise SystemExit(1)


def _show(plan: "PushPlan") -> None:
    from grader.reports.wording import counted, one_line
    from grader.results.roster import name_list

    changes = plan.changes
    same = len(plan.deliveries) - len(changes)
    click.echo(
        one_line(f"{plan.title}: {counted(len(changes), 'change')}, and {same} already as they should be.")
    )
    for each in changes:
        click.echo(f"  {one_line(_change(each))}")
    left_out = [f"Not sent for {name_list(names)}: {reason}." for reason, names in plan.left_out.items()]
    for note in [*left_out, *plan.notes]:
        click.echo(one_line(note))


def _change(delivery: "CanvasMark") -> str:
    before, size = delivery.members[0].entered_score, len(delivery.members)
    parts = []
    if delivery.lacks_grade:
        parts.append(f"{'no mark' if before is None else f'{before:g}'} -> {delivery.grade}")
    if delivery.lacks_report:
        parts.append("report")
    who = f"{delivery.student} (group of {size})" if size > 1 else delivery.student
    return f"{who}: {', '.join(parts)}"
