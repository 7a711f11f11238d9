"""Makes a class's grading tasks, which have probes, outcomes and test cases that no student has seen."""

import os
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from grader.authoring.expected_values import FittedModel, model_key
from grader.authoring.parameters import stated_parameters
from grader.authoring.solutions import Solution
from grader.compare.candidate import Candidate
from grader.course.course import Course, read_record, source_checksum
from grader.course.key import ExpectedValues, GradingTask
from grader.course.rubric import Model
from grader.errors import UserError
from grader.locations import user_folder
from grader.records import digest, write_atomically
from grader.sandbox.launcher import FOR_MANY, Launcher
from grader.versions import marking_version


def class_tasks(course: Course, ids: Sequence[str], jobs: int) -> dict[str, GradingTask]:
    """Gives each exercise's task. Its secret expected values are made on first use, and kept for regrades."""
    seed = _secret_seed()
    paths = {name: _secret_path(course, name, seed) for name in ids}
    secret_values = {}
    for name, path in paths.items():
        course.exercise(name, private=True)
        with suppress(UserError):
            secret_values[name] = read_record(path, ExpectedValues)
    if missing := [name for name in ids if name not in secret_values]:
        with Launcher(confined=False, handler=FOR_MANY) as launcher, ThreadPoolExecutor(jobs) as pool:
            for name, expected_values in zip(
                missing, pool.map(lambda n: _secret_values(course, n, seed, launcher), missing), strict=True
            ):
                write_atomically(paths[name], expected_values.model_dump_json())
                secret_values[name] = expected_values
    return {name: course.task(name, secret_values[name]) for name in ids}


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


def _secret_path(course: Course, exercise_id: str, seed: str) -> Path:
    """Names the file after all that its values are made from, the grader included."""
    course = course.home(exercise_id)
    fingerprint = course.fingerprint(exercise_id)  # first, as a stale key may name data that are gone
    public = source_checksum(course.expected_values_path(exercise_id, course.datasets(exercise_id)))
    name = digest(seed, fingerprint, public, marking_version())
    return user_folder() / "secret" / f"{exercise_id}-{name}.json"


def _secret_values(course: Course, exercise_id: str, seed: str, launcher: Launcher) -> ExpectedValues:
    course = course.home(exercise_id)
    task = course.task(exercise_id, course.expected_values(exercise_id))
    public, rubric = task.expected_values, task.exercise.rubric
    random = np.random.RandomState(list(bytes.fromhex(digest(seed, exercise_id))))

    def as_built(model: Model, builder: str, candidate: Candidate) -> FittedModel:
        references = public.models[model.name].references
        reference = next(each for each in references if each.builder == builder)
        parameters, names = reference.parameters, [each.name for each in reference.parameters]
        if references[0].stated is None:  # a key of format 1 knows no bounds and no lines of maths
            parameters = stated_parameters(candidate, names, model.ordered_levels, names)
        return FittedModel(parameters, reference.fit, task.fits[reference.fit], reference.stated)

    with closing(Solution(course.solutions, task.exercise, task.datasets, launcher)) as solution:
        redrawn = solution.redrawn(random)
        models = {
            model.name: model_key(solution, model, redrawn, as_built, random) for model in rubric.models
        }
        task.expected_values = ExpectedValues(
            built_from=public.built_from, redrawn=redrawn, models=models, given=public.given
        )
        for check in rubric.checks:
            if cases := check.cases(solution, task, random):
                task.expected_values.cases[check.label] = cases
    return task.expected_values
