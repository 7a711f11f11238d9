"""A quick part of the gallery. `python -m benchmarks.gallery` runs all of it."""

import runpy
import shutil
import subprocess
import sys

from grader.locations import BUNDLED_COURSE

# A censored outcome, a positive one, a mixture with its discrete form, a scan, and two outcomes.
QUICK = "G10,G25,G32,G35,G43"


def test_a_part_of_the_gallery_is_judged_and_explained_rightly(tmp_path):
    command = [sys.executable, "-m", "benchmarks.gallery", "--only", QUICK, "--folder", tmp_path]
    run = subprocess.run(command, cwd=BUNDLED_COURSE, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "5 of 5 exercises built and verified. Of 20 forms, 0 were misjudged" in run.stdout


def test_the_data_are_what_their_generator_writes(tmp_path):
    data = BUNDLED_COURSE / "examples/gallery/data"
    for name in ("simulate.py", "datasets.toml"):
        shutil.copy(data / name, tmp_path)
    runpy.run_path(str(tmp_path / "simulate.py"), run_name="__main__")
    written, shipped = (
        {path.name: path.read_text() for path in each.glob("*.csv")} for each in (tmp_path, data)
    )
    assert written == shipped
