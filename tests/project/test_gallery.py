"""A quick part of the gallery. `python -m benchmarks.gallery` runs all of it."""

import runpy
import shutil

from grader.locations import BUNDLED_COURSE
from harness.gallery.grading import Tally, grade_gallery

# A censored outcome, a positive one, a mixture with its discrete form, a scan, and two outcomes.
QUICK = ["G10", "G25", "G32", "G35", "G43"]


def test_a_part_of_the_gallery_is_judged_and_explained_rightly(tmp_path):
    tally = grade_gallery(tmp_path, QUICK)
    assert tally == Tally(exercises=5, verified=5, forms=20, misjudged=0, misexplained=0)


def test_the_data_are_what_their_generator_writes(tmp_path):
    data = BUNDLED_COURSE / "examples/gallery/data"
    for name in ("simulate.py", "datasets.toml"):
        shutil.copy(data / name, tmp_path)
    runpy.run_path(str(tmp_path / "simulate.py"), run_name="__main__")
    written, shipped = (
        {path.name: path.read_text() for path in each.glob("*.csv")} for each in (tmp_path, data)
    )
    assert written == shipped
