import sys
from pathlib import Path

from grader.course.course import Course

PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")


def test_each_check_is_a_test_with_the_graders_message(handout, run, slipped_w1):
    Path("exercises/w1_tadpole_tanks.py").write_text(slipped_w1)
    tested = run(*PYTEST, "-k", "w1")
    w1, m1 = (len(Course.find().exercise(name).rubric.checks) for name in ("W1", "M1"))
    assert f"1 failed, {w1 - 3} passed, 2 skipped, {m1} deselected" in tested.stdout
    assert "a_bat" in tested.stdout
    assert "At exercises/w1_tadpole_tanks.py, line" in tested.stdout


def test_a_named_file_is_not_imported_and_a_deleted_one_is_still_tested(handout, run, right_w1):
    Path("exercises/w1_tadpole_tanks.py").write_text(f"{right_w1}\nraise SystemExit('leftover')\n")
    Path("exercises/m1_frog_predictors.py").unlink()
    named = run(*PYTEST, "--collect-only", "-q", "w1_tadpole_tanks.py", cwd="exercises")
    assert named.returncode == 0
    assert "::W1::new_tanks" in named.stdout
    assert "course.toml::M1::" in run(*PYTEST, "--collect-only", "-q", "-k", "m1").stdout


def test_other_projects_never_load_the_grader(tmp_path, run):
    (tmp_path / "course.toml").write_text("not = 'ours'")
    (tmp_path / "test_it.py").write_text(
        "import sys\ndef test_it():\n    assert 'grader' not in sys.modules\n"
    )
    assert "1 passed" in run(*PYTEST, cwd=tmp_path).stdout
