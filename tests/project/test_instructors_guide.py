import csv
import zipfile

import pytest
from authoring.test_new_course import STEP

from grader.sandbox.confinement import confinement_problem

EXPORT = """\
Student,ID,SIS Login ID,Section,Homework 2 (5501)
    Points Possible,,,,30.00
"Seven, Student",4027,s07,A,
"Twelve, Student",4032,s12,A,
"""


@pytest.mark.skipif(bool(confinement_problem()), reason="this machine cannot confine code")
def test_the_guide_leads_from_a_handout_to_an_upload(tmp_path, run, repository, right_w1):
    """Without the download of data, which needs the network."""
    guide = (repository / "docs/instructors.md").read_text()
    (tmp_path / "export.csv").write_text(EXPORT)
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        for student in ("s07", "s12"):
            download.writestr(f"{student}/w1.py", right_w1)
    steps = list(STEP.finditer(guide.replace("grade data fetch", "grade data fetch --help")))
    for step in steps:
        if step["file"]:
            (tmp_path / step["file"]).write_text(step["text"])
    done = run("bash", "-ec", "".join(step["text"] for step in steps if not step["file"]), cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr

    assert sorted(path.name[:2] for path in tmp_path.glob("homework/exercises/*.py")) == ["m1", "w1", "w2"]
    assert "Student Two" not in (tmp_path / "homework/course.toml").read_text()
    rows = csv.DictReader((tmp_path / "marks/upload.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {row["ID"]: row["Homework 2 (5501)"] for row in rows} == {"4027": "18.5", "4032": "8"}
