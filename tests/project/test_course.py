"""The committed key and stubs: current, good enough to grade by, and in line with published figures."""

import os
import subprocess
import sys

import pytest

from grader.authoring.reference_fits import shortcomings
from grader.course.course import read_record
from grader.course.key import ExpectedValues
from grader.locations import BUNDLED_COURSE
from grader.sampling.fits import FitSummary
from harness import published

REAL_DATA = BUNDLED_COURSE.parent / "shared" / "data"


def grade(*arguments, **environment):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    run = subprocess.run(
        command, cwd=BUNDLED_COURSE, env=os.environ | environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_every_exercise_verifies_on_the_shipped_data():
    output = grade("verify")
    assert "27 of 27 exercises verified" in output
    assert output.count("stand-in") == 6


@pytest.mark.skipif(not REAL_DATA.is_dir(), reason="needs a local copy of the chimpanzee and Trolley data")
def test_the_downloaded_data_verifies_too(tmp_path):
    grade("data", "fetch", "--from", REAL_DATA, XDG_DATA_HOME=str(tmp_path))
    output = grade("verify", "--only", "W3,W5,W6,M5,H2,H3", XDG_DATA_HOME=str(tmp_path))
    assert ("6 of 6" in output, "stand-in" in output) == (True, False)


def test_solutions_earn_full_marks_when_sampled():
    assert "4 of 4" in grade("verify", "--fit", "always", "--only", "W1,M3,M6,L1")


def test_every_reference_fit_is_good_enough(builtin_course):
    seen = set()
    for path in (builtin_course.public_key / "sheets").glob("*.json"):
        rubric = builtin_course.exercise(path.stem.removesuffix("-stand-in"), private=True).rubric
        sheet = read_record(path, ExpectedValues)
        seen |= sheet.fit_ids
        for model in rubric.models:
            for spec, reference in zip(
                [model, *model.variants], sheet.models[model.name].references, strict=True
            ):
                fit = read_record(builtin_course.fit_path(reference.fit), FitSummary)
                assert shortcomings(fit, rubric.graded_statistics(model.name), spec.sampler) == []
    assert seen == {path.stem for path in (builtin_course.public_key / "fits").iterdir()}


def test_the_key_agrees_with_published_figures():
    rows = published.rows()
    assert [row for row in rows if (abs(row.gap) > 3) != bool(row.explanation)] == []
    assert [
        name for name, theirs, mean, sd in published.beside_glmer() if abs(mean - theirs) > 1.5 * sd
    ] == []
    assert published.PAGE.read_text(encoding="utf-8") == published.page()
