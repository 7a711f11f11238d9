"""Grades one exercise of one student."""

import traceback
from collections.abc import Sequence

import numpy as np

from grader.checks.marks import CheckContext, Mark
from grader.course.key import GradingTask
from grader.effort import FitMode
from grader.judging.answers import ModelAnswer
from grader.judging.figures import figures
from grader.judging.marking import check_result, mark_all
from grader.model.function import load_kernels
from grader.results.code import excerpts
from grader.results.exercise import ExerciseResult, ModelResult, Status
from grader.results.totals import tidy
from grader.sandbox.conversation import Conversation
from grader.sandbox.launcher import Launcher
from grader.sandbox.messages import Program, Reply, Request
from grader.submission.files import SourceFile
from grader.submission.locate import locate


def prepare() -> None:
    """What the first exercise would wait for. Call it while the sandbox's server is starting."""
    load_kernels()
    for record in (Request, Reply, ExerciseResult):
        record.model_rebuild()


def grade_exercise(
    task: GradingTask, files: Sequence[SourceFile], launcher: Launcher, fit: FitMode = "auto", seed: int = 0
) -> ExerciseResult:
    """Never raises: a fault of the grader leaves the marks pending. `seed` is the sampler's."""
    path = None
    try:
        located = locate(files, task.exercise.id, task.catalogue)
        if located is None:
            return _unmarked(
                task, "missing", f"No file answers {task.exercise.id}. Its name should start with that id."
            )
        path, work = (
            located.file.path,
            Program(main=located.file, siblings=located.siblings, datasets=task.datasets),
        )
        with (
            Conversation(launcher, work, task.exercise.rubric.seconds) as conversation,
            np.errstate(all="ignore"),
        ):
            models = {
                spec.name: ModelAnswer(spec, task, conversation, fit == "always", seed)
                for spec in task.exercise.rubric.models
            }
            context = CheckContext(task, conversation, models, outputs={})
            result = _result(task, mark_all(context))
        result.models, result.figures = [answer.result() for answer in models.values()], figures(context)
        result.code = excerpts([located.file, *located.siblings], result.locations())
        result.flags = [
            answer.sampled.note for answer in models.values() if answer.sampled and answer.sampled.suspect
        ]
    except Exception as error:
        result = _unmarked(task, "grader_fault", "The grader failed on this exercise. Its marks are pending.")
        place = traceback.extract_tb(error.__traceback__)[-1]
        result.flags = [f"{type(error).__name__} in {place.name}, line {place.lineno}: {error}"[:2000]]
    result.file = path
    return result


def _unmarked(task: GradingTask, status: Status, message: str) -> ExerciseResult:
    rubric, fault = task.exercise.rubric, status == "grader_fault"
    result = _result(task, [Mark("pending" if fault else "failed", message)] * len(rubric.checks))
    models = [
        ModelResult(name=m.name, verdict="undecided" if fault else "missing", open=m.open)
        for m in rubric.models
    ]
    checks = [check.model_copy(update={"hint": ""}) for check in result.checks]
    return result.model_copy(
        update={"status": status, "message": message, "models": models, "checks": checks}
    )


def _result(task: GradingTask, marks: list[Mark]) -> ExerciseResult:
    exercise = task.exercise
    checks = [check_result(check, mark) for check, mark in zip(exercise.rubric.checks, marks, strict=True)]
    status: Status = "graded"
    message, failures = "", [mark.failure for mark in marks if mark.failure]
    if len(failures) == len(marks):  # nothing in the file ran
        worst = min(failures, key=lambda failure: (failure.kind != "timeout", failure.kind == "missing"))
        status = "missing" if worst.kind == "missing" else "timeout" if worst.kind == "timeout" else "error"
        message = "Nothing is answered yet." if status == "missing" else worst.message
    return ExerciseResult(
        id=exercise.id,
        title=exercise.title,
        status=status,
        message=message,
        score=tidy(sum(check.score for check in checks)),
        max_score=tidy(exercise.rubric.points),
        stand_in_data=task.on_stand_in,
        checks=checks,
    )
