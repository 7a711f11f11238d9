import json
import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import pytest

from grader.sandbox.confinement import confinement_problem

pytestmark = pytest.mark.skipif(bool(confinement_problem()), reason="this machine cannot confine code")

SETTINGS = """
exercises = ["W1", "M1"]
due = 2027-02-01T12:00:00Z
points = { W1 = 20 }
late = { percent_per_day = 10 }
extensions = { "Student One" = 1 }
"""
TOP_KEYS = {
    *("score", "tests", "execution_time", "output", "output_format", "test_output_format"),
    *("test_name_format", "visibility", "stdout_visibility", "extra_data", "leaderboard"),
}
TEST_KEYS = {"score", "max_score", "status", "name", "number", "output", "output_format", "visibility"}


@pytest.fixture
def root(tmp_path, grade):
    """As Gradescope lays it out, for a submission that is two days late after its extension."""
    (tmp_path / "course.toml").write_text(SETTINGS)
    written = grade("gradescope", "--course", tmp_path, "--out", tmp_path / "autograder.zip")
    assert "points to 30" in written.stdout
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder")
        )
        archive.extractall(root / "source")
    (root / "submission").mkdir()
    metadata = {"created_at": "2027-02-03T09:00:00-08:00", "users": [{"id": 1, "name": "Student One"}]}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    return root


def use_this_python(root):
    """In place of setup.sh's installation, which needs a package index."""
    (root / "venv/bin").mkdir(parents=True)
    (root / "venv/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (root / "venv/bin/python").chmod(0o755)


def results(root, run, **variables):
    assert (
        run("bash", root / "source/run_autograder", cwd=root, AUTOGRADER_ROOT=root, **variables).returncode
        == 0
    )
    found = json.loads((root / "results/results.json").read_text(), parse_constant=pytest.fail)
    assert set(found) <= TOP_KEYS
    assert all(set(test) <= TEST_KEYS for test in found.get("tests", []))
    return found


def test_marks_follow_the_course_and_conclusions_stay_hidden(root, run, right_w1):
    use_this_python(root)
    key = root / "source/course/key/private/M1.json"
    (root / "submission/w1.py").write_text(right_w1)
    (root / "submission/m1.py").write_text(f"why_sigma_changes = open({str(key)!r}).read()\n")
    found = results(root, run)
    assert found["score"] == 16
    assert "2 days late" in found["output"]
    hidden = [test for test in found["tests"] if test["visibility"] == "after_published"]
    assert [test["score"] for test in hidden] == [1, 1]
    assert "cannot be opened" in found["tests"][-1]["output"]


def test_being_killed_leaves_the_marks_so_far(root, run, right_w1):
    use_this_python(root)
    (root / "submission/w1.py").write_text(right_w1)
    (root / "submission/m1.py").write_text("import time\ndef tank_model(data):\n    time.sleep(600)\n")
    # Stands in for the clock: it strikes as soon as W1 has its marks.
    (root / "bin").mkdir()
    (root / "bin/timeout").write_text(
        '#!/bin/sh\nshift 2\n"$@" &\n'
        "while kill -0 $! && ! grep -q '\"passed\"' results/results.json; do sleep 0.1; done\nkill -9 $!\n"
    )
    (root / "bin/timeout").chmod(0o755)
    found = results(root, run, PATH=f"{root / 'bin'}:{os.environ['PATH']}")
    assert (found["score"], found["extra_data"]["pending"]) == (16, 10)
    assert "M1: The autograder stopped" in found["output"]
    assert found["output"].startswith("NOT FINAL")
    assert "hidden" in [test["visibility"] for test in found["tests"]]  # which hides the total


@pytest.mark.parametrize(
    ("own_due", "earlier", "score"),
    [("2027-02-04T00:00:00-08:00", [], 1), ("2027-02-01T12:00:00Z", [(1, 9), (2, 6), (3, 12)], 6)],
)
def test_a_students_own_deadline_and_on_time_work_count(root, run, own_due, earlier, score):
    use_this_python(root)
    (root / "submission/w1.py").write_text("which_tanks_shrink = 'c'")
    (root / "submission/m1.pdf").write_text("%PDF")
    metadata = json.loads((root / "submission_metadata.json").read_text())
    metadata["users"][0]["assignment"] = {"due_date": own_due}
    metadata["previous_submissions"] = [
        {"submission_time": f"2027-02-0{day}T10:00:00Z", "score": str(marks)} for day, marks in earlier
    ]
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    found = results(root, run)
    assert (found["score"], found["extra_data"]["pending"]) == (score, 10)
    assert "m1.pdf may hold the answer" in found["output"]


def test_a_broken_installation_still_leaves_a_results_file(root, run):
    assert "This is no mark" in results(root, run)["output"]


@pytest.mark.skipif(
    not os.environ.get("TADPOLE_TEST_INSTALLS"), reason="set TADPOLE_TEST_INSTALLS to download"
)
def test_setup_installs_all_that_grading_needs_within_768_mb(root, run, right_w1, repository):
    set_up = run("bash", root / "source/setup.sh", AUTOGRADER_ROOT=root, AUTOGRADER_PYTHON=sys.executable)
    assert set_up.returncode == 0, set_up.stderr
    (root / "submission/w1.py").write_text(right_w1)
    # Priors of the student's own, so that four models are sampled.
    m1 = (repository / "solutions/m1_frog_predictors.py").read_text()
    (root / "submission/m1.py").write_text(m1.replace("pm.Normal(name, 0, 1.5)", "pm.Normal(name, 0, 2.2)"))
    peak = 0
    with ThreadPoolExecutor() as pool:
        grading = pool.submit(results, root, run)
        while not wait([grading], timeout=0.05).done:
            peak = max(peak, megabytes_in_use(root))
    print(f"peak memory: {peak:.0f} MB")
    assert grading.result()["score"] == 24
    assert 0 < peak < 768


def megabytes_in_use(root):
    """By the autograder's processes, with the pages that they share counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(str(root) in word for word in process.cmdline()):
                total += process.memory_full_info().pss
    return total / 2**20
