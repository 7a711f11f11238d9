from pathlib import Path

import click


@click.command("review")
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port. Default: any free one.")
@click.option("--section", default="", help="Only this section, or a part of the class such as 2/3.")
@click.option("--hide-names", is_flag=True, help="Mark without seeing whose work it is.")
@click.option(
    "--merge",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="First take in the decisions of an assistant's copy of OUT, or of its decisions.jsonl.",
)
@click.option(
    "--author", envvar="TADPOLE_AUTHOR", help="Who decides, for the history. By default, your login."
)
def command(
    out: Path,
    no_browser: bool,
    port: int,
    section: str,
    hide_names: bool,
    merge: tuple[Path, ...],
    author: str | None,
) -> None:
    """Settle pending marks and mark by hand, in the browser.

    OUT is the output folder of `grade run`. The pages are served on 127.0.0.1 until you press Ctrl-C, and
    only to the link that is printed.
    """
    import signal
    import time
    import webbrowser
    from contextlib import suppress

    from grader.reports.wording import counted
    from grader.results.decisions import login
    from grader.review.desk import ReviewDesk, View
    from grader.review.marking import merge_decisions
    from grader.review.server import serving

    desk = ReviewDesk(out, author or login(), View(section, hide_names))
    for source in merge:
        click.echo(f"Merged {counted(merge_decisions(desk.live, source), 'new decision')} from {source}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(desk, port, click.echo) as link, suppress(KeyboardInterrupt):
        click.echo(f"The review desk is at {link}")
        click.echo("Every decision is saved at once. Press Ctrl-C to stop.")
        if not no_browser:
            webbrowser.open(link)
        while True:
            time.sleep(60)
