"""The exams of a class: the key's, with probes, outcomes and cases that no student has seen."""

import os
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from grader.authoring.sheets import analysis_cases, model_key
from grader.authoring.solutions import Solution, redraw
from grader.course.checks import Analysis
from grader.course.course import Course, read_record, source_checksum
from grader.course.fits import Fit
from grader.course.key import Exam, Sheet
from grader.course.rubric import Model
from grader.errors import UserError
from grader.locations import user_folder
from grader.maths.probes import Block
from grader.records import digest, write_atomically
from grader.sandbox.launcher import Launcher
from grader.versions import marking_version


def class_exams(course: Course, ids: Sequence[str], jobs: int) -> dict[str, Exam]:
    """The secret sheets are made on first use, and kept for regrades."""
    seed = _secret_seed()
    paths = {name: _sheet_path(course, name, seed) for name in ids}
    sheets = {}
    for name, path in paths.items():
        course.exercise(name, private=True)
        with suppress(UserError):
            sheets[name] = read_record(path, Sheet)
    if missing := [name for name in ids if name not in sheets]:
        with Launcher(confined=False) as launcher, ThreadPoolExecutor(jobs) as pool:
            for name, sheet in zip(
                missing, pool.map(lambda n: _secret_sheet(course, n, seed, launcher), missing), strict=True
            ):
                write_atomically(paths[name], sheet.model_dump_json())
                sheets[name] = sheet
    return {name: course.exam(name, sheets[name]) for name in ids}


def _secret_seed() -> str:
    path = user_folder() / "secret" / "seed"
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        draft = path.with_name(f"seed.{secrets.token_hex(4)}")
        write_atomically(draft, secrets.token_hex(16))
        with suppress(FileExistsError):  # another run was first
            os.link(draft, path)
        draft.unlink()
    return path.read_text(encoding="utf-8")


def _sheet_path(course: Course, exercise_id: str, seed: str) -> Path:
    """Named by all that the sheet is made from, the engine included."""
    public = source_checksum(course.sheet_path(exercise_id, course.datasets(exercise_id)))
    name = digest(seed, course.fingerprint(exercise_id), public, marking_version())
    return user_folder() / "secret" / f"{exercise_id}-{name}.json"


def _secret_sheet(course: Course, exercise_id: str, seed: str, launcher: Launcher) -> Sheet:
    exam = course.exam(exercise_id, course.sheet(exercise_id))
    public, rubric = exam.sheet, exam.exercise.rubric
    random = np.random.RandomState(list(bytes.fromhex(digest(seed, exercise_id))))

    def as_built(model: Model, builder: str, _: object) -> tuple[list[Block], str, Fit]:
        reference = next(each for each in public.models[model.name].references if each.builder == builder)
        return reference.blocks, reference.fit, exam.fits[reference.fit]

    with closing(Solution(course.solutions, exam.exercise, exam.datasets, launcher)) as solution:
        redrawn = redraw(solution.data, random)
        models = {
            model.name: model_key(solution, model, redrawn, as_built, random) for model in rubric.models
        }
        exam.sheet = Sheet(built_from=public.built_from, redrawn=redrawn, models=models, given=public.given)
        for check in rubric.checks:
            if isinstance(check, Analysis):
                exam.sheet.cases[check.label] = analysis_cases(solution, check, exam, random)
    return exam.sheet
