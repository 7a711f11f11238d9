"""The files that a handout and an autograder both need, for some of a course's exercises."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tomli_w
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.course.course import Course, read_record
from grader.course.datasets import DatasetSpec
from grader.course.key import ExpectedValues, Index
from grader.course.settings import Settings
from grader.errors import UserError
from grader.locations import TEMPLATES

Files = dict[str, bytes]  # by relative path, with forward slashes


def public_files(course: Course, ids: Sequence[str]) -> Files:
    """Returns the public key and the shipped data, never the downloaded. A stale key is refused."""
    if not course.private_key.is_dir() and course.public_key.is_dir():
        raise UserError(f"{course.folder} is a students' copy. Run this in the instructor's course.")
    paths: list[Path] = []
    datasets: dict[str, DatasetSpec] = {}
    for name in ids:
        course.expected_values(name)
        datasets |= {data: course.data.specs[data] for data in course.exercise(name).datasets}
        shipped = [course.data.editions(data)[-1] for data in course.exercise(name).datasets]
        # With no stand-in among its data sets, the path is that of the sheet for the real data.
        paths_of_values = [
            path for data in ([], shipped) if (path := course.expected_values_path(name, data)).exists()
        ]
        fits = {fit for path in paths_of_values for fit in read_record(path, ExpectedValues).fit_ids}
        paths += [course.public_key / f"{name}.json", *paths_of_values, *map(course.fit_path, sorted(fits))]
    paths += [course.data.path / f"{name}.csv" for name in datasets]
    paths += [path for name in ("README.md", "COPYING") if (path := course.data.path / name).exists()]

    index = read_record(course.public_key / "index.json", Index)
    index.exercises = [entry for entry in index.exercises if entry.id in ids]
    listing = {name: spec.model_dump(exclude_defaults=True) for name, spec in datasets.items()}
    return course_files(course, paths) | {
        "key/public/index.json": index.model_dump_json(indent=1).encode(),
        "data/datasets.toml": tomli_w.dumps(listing).encode(),
    }


def course_files(course: Course, paths: Iterable[Path]) -> Files:
    try:
        return {path.relative_to(course.content).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise UserError(f"{error.filename} cannot be read: {error.strerror}. Run `grade build`.") from error


def settings_for(course: Course, ids: Sequence[str]) -> Settings:
    course.select(list(course.settings.points))  # points for an unknown id are a slip, not to be dropped
    points = {name: worth for name in ids if (worth := course.settings.points_for(name)) is not None}
    return course.settings.model_copy(update={"order": list(ids), "exercises": [], "points": points})


def rendered(template: str, **context: object) -> bytes:
    """Fills in a template of plain text, in which nothing is escaped."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{template}.jinja").render(context).encode()
