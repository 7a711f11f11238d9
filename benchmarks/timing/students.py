"""Synthetic students, no two of whom write their models alike."""

from pathlib import Path
from random import Random

from grader.course.course import Course
from harness.answers import answer_files
from harness.corpus.cases import recoded
from harness.corpus.mistakes import mistakes
from harness.corpus.specs import SPECS, Spec
from harness.corpus.writer import write


def write_student(course: Course, folder: Path, ids: list[str], seed: int, unusual: float = 0) -> Path:
    """A share `unusual` of the models are wrong or, if they are open, in a coding that the key lacks."""
    random = Random(seed)

    def chosen(spec: Spec) -> Spec:
        if random.random() >= unusual:
            return spec
        return recoded(spec, random) if spec.open else random.choice(list(mistakes(spec))).apply(spec)

    folder.mkdir(parents=True)
    for exercise_id in ids:
        # With the statement's names, which the peer needs.
        sources = [
            write(chosen(spec), random, rename=False)[0] for spec in SPECS if spec.exercise == exercise_id
        ]
        for file in answer_files(course, exercise_id, [*sources, f"# Synthetic student {seed}\n"]):
            if file.path == f"{course.exercise(exercise_id).stem}.py" or not (folder / file.path).exists():
                (folder / file.path).write_text(file.text, encoding="utf-8")
    return folder


def write_class(
    course: Course, folder: Path, ids: list[str], size: int, seed: int, unusual: float = 0
) -> Path:
    for number in range(size):
        write_student(course, folder / f"s{number:04}", ids, seed * 10_000 + number, unusual)
    return folder
