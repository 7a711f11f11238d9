"""Builds and verifies the gallery in a folder of its own, and grades each form as a class run would."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.build import build
from grader.authoring.class_tasks import class_tasks
from grader.authoring.verify import verify
from grader.course.course import Course
from grader.effort import workers
from grader.errors import UserError
from grader.judging.exercise import grade_exercise
from grader.locations import BUNDLED_COURSE
from grader.results.exercise import ExerciseResult
from grader.sandbox.launcher import Launcher
from grader.submission.reading import read_paths
from harness.gallery.forms import Form, read_forms


@dataclass(frozen=True)
class Tally:
    exercises: int
    verified: int
    forms: int
    misjudged: int
    misexplained: int


def grade_gallery(folder: Path, only: list[str], jobs: int | None = None, verbose: bool = False) -> Tally:
    """Prints each form that is misjudged or misexplained. Reference fits in `folder` are used again."""
    shutil.copytree(BUNDLED_COURSE / "examples" / "gallery", folder, dirs_exist_ok=True)
    forms = [form for form in read_forms() if not only or form.exercise in map(str.upper, only)]
    wanted, jobs = list(dict.fromkeys(form.exercise for form in forms)), workers(jobs)
    shutil.rmtree(folder / "key" / "private", ignore_errors=True)  # so that a failed build leaves none
    try:
        build(Course.find(folder), wanted, jobs, lambda _: None, force=True)
    except UserError as error:
        print(error)
    course = Course.find(folder)
    built = [name for name in wanted if (course.private_key / f"{name}.json").exists()]
    verified = 0
    for task, problems in verify(course, built, "auto", jobs):
        verified += not problems
        for problem in problems:
            print(f"{task.exercise.id} does not verify: {problem}")

    tasks, counts = class_tasks(course, built, jobs), Counter[str]()
    forms = [form for form in forms if form.exercise in built]
    with Launcher(confined=False) as launcher, ThreadPoolExecutor(jobs) as pool:

        def graded(form: Form) -> ExerciseResult:
            task = tasks[form.exercise]
            solution = (course.solutions / f"{task.exercise.stem}.py").read_text(encoding="utf-8")
            path = folder / "answers" / form.name / f"{task.exercise.stem}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(form.source(solution), encoding="utf-8")
            return grade_exercise(task, read_paths([path]).files, launcher)

        for form, result in zip(forms, pool.map(graded, forms), strict=True):
            slips = list(form.misexplained(result))
            state = "misjudged" if form.misjudged(result) else "misexplained" if slips else "ok"
            counts[state] += 1
            if verbose or state != "ok":
                print("\n    ".join([f"{form}: {state}", *slips, *_told(result)]))
    return Tally(len(wanted), verified, len(forms), counts["misjudged"], counts["misexplained"])


def _told(result: ExerciseResult) -> list[str]:
    differences = [each for model in result.models for each in model.differences]
    lost = [check for check in result.checks if check.outcome != "passed"]
    return [f"> {each.kind} {each.variable}, line {each.line}: {each.message}" for each in differences] or [
        *(f"> {check.outcome}: {check.message}" for check in lost),
        *result.flags,
    ]
