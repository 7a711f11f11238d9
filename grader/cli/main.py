"""The `grade` command."""

import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Any

import click

from grader.cli import commands
from grader.effort import release_freed_arrays
from grader.errors import UserError


class WrongUse(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Imports a command's module only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{cmd_name}").command

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Each core grades an exercise of its own, so BLAS's threads would only spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        release_freed_arrays()
        gc.set_threshold(50_000)  # with the usual threshold, collecting takes a tenth of the imports' time
        # On Windows a pipe gets the system's code page, which has no Greek letter and no tick.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
                stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="replace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise WrongUse(str(error)) from error


@click.group("grade", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tadpole-grader")
def main() -> None:
    """Homework and grading for Bayesian multilevel models."""
