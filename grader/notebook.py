"""For notebooks: `check("M1")` grades the functions just defined, and shows the report below the cell."""

import atexit
import sys
from functools import cache
from pathlib import Path

from grader.effort import FitMode
from grader.errors import UserError
from grader.sandbox.launcher import Launcher

__all__ = ["check"]


class _CannotCheck(UserError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


def check(exercise: str, *, fit: FitMode = "auto", course: str | Path | None = None) -> None:
    """Grades an exercise on the cells that have been run, and shows the report below this one.

    `fit="always"` samples every model. `course` names the course's folder, if the notebook is outside it.
    """
    ipython = sys.modules.get("IPython")
    if (shell := ipython and ipython.get_ipython()) is None:
        raise UserError(f"check() works in a notebook. For a script, run `grade check {exercise}`.")
    if not isinstance(exercise, str) or fit not in ("auto", "always"):
        raise _CannotCheck('check takes an id in quotes, as in check("M1") or check("M1", fit="always").')
    launcher = _warm_launcher()

    from IPython.display import display

    from grader.course.course import Course
    from grader.reports.advice import standing
    from grader.reports.html import inline_report
    from grader.reports.wording import out_of
    from grader.student.kernel_check import check_history

    history = shell.history_manager.input_hist_raw[1:]
    try:
        result = check_history(
            Course.find(Path(course) if course else None), exercise, history, launcher, fit
        )
    except UserError as error:
        raise _CannotCheck(str(error)) from None
    plain = f"{result.exercises[0].id}: {out_of(result.score, result.max_score)}. {standing(result)}"
    display({"text/html": inline_report(result), "text/plain": plain}, raw=True)


@cache
def _warm_launcher() -> Launcher:
    launcher = Launcher(confined=False)
    atexit.register(launcher.close)
    return launcher
