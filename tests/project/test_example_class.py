"""The README's first command, but for the installation."""

import json
import subprocess
import sys

from grader.locations import BUNDLED_COURSE
from grader.sandbox.confinement import confinement_problem


def test_the_example_class(tmp_path):
    command = [
        sys.executable,
        "-m",
        "grader",
        "run",
        "examples/class",
        "--course",
        "examples",
        "--out",
        tmp_path,
    ]
    command += ["--trust-code"] * bool(confinement_problem())
    run = subprocess.run(command, cwd=BUNDLED_COURSE, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "index.html" in run.stdout
    results = {
        path.parent.name: json.loads(path.read_text()) for path in tmp_path.glob("students/*/results.json")
    }
    assert [results[name]["score"] for name in ("s01", "s02", "s05")] == [40, 40, 0]
    assert not any(
        each["stand_in_data"] or result["pending"]
        for result in results.values()
        for each in result["exercises"]
    )

    def models(student, exercise_id):
        return next(each for each in results[student]["exercises"] if each["id"] == exercise_id)["models"]

    assert [model["terms"] for model in models("s03", "W1")] == [["prior:a"], ["prior:sigma_tank"], []]
    assert [model["terms"] for model in models("s03", "H1")] == [[], ["term:a_bar"]]
    assert [model["verdict"] for model in models("s04", "W1")] == ["error", "differs", "error"]
    assert [model["location"]["line"] for model in models("s04", "W1")] == [7, 16, 24]
