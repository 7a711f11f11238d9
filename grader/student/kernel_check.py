"""Checks what has been defined in a running Jupyter or IPython kernel."""

import json
import time
from pathlib import Path

from grader.course.course import Course
from grader.judging.exercise import FitMode
from grader.results.student import StudentResult
from grader.sandbox.launcher import Launcher
from grader.student.checking import Checker
from grader.student.work import attach_neighbours, imported_neighbours
from grader.submission.notebooks import notebook_source
from grader.submission.reading import Work


def check_history(
    course: Course, name: str, history: list[str], launcher: Launcher, fit: FitMode
) -> StudentResult:
    """Checks one exercise on the cells that a kernel has run.

    `history` is the cells in the order that they ran, so "cell 7" is the one marked [7].
    """
    task = course.task(course.select([name])[0])
    exercise_id = task.exercise.id
    # As in the kernel, a name means its last definition, whichever exercise that was written for.
    task.catalogue = {exercise_id: task.catalogue[exercise_id]}
    cells = [{"cell_type": "code", "source": source} for source in history]
    session = notebook_source(f"{exercise_id} (this notebook)", json.dumps({"cells": cells}))
    session.modified = time.time()
    work = Work([session, *imported_neighbours([session], Path())])
    attach_neighbours(work.files, Path())
    return Checker(course, launcher, fit).check([task], work)
