import errno
import json
import os
import subprocess
import sys
import zipfile

from filelock import FileLock

from grader.classroom.workers import LocalWorkers
from grader.course.course import Course
from grader.locations import BUNDLED_COURSE


def test_a_run_writes_marks_reports_and_the_class_page(graded):
    assert graded.scores() == {"s01": 10, "s02": 9.5, "s03": 0}
    assert graded.result("s03")["exercises"][0]["status"] == "missing"
    assert [file["graded"] for file in graded.result("s03")["files"]] == [False]
    assert "s02" in (graded.out / "index.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(graded.out / "reports.zip") as reports:
        assert reports.read("s02.html") == (graded.out / "students/s02/report.html").read_bytes()


def test_a_rerun_with_nothing_changed_writes_nothing_and_imports_nothing_heavy(graded):
    graded.run()
    before = {path: path.stat().st_mtime_ns for path in graded.contents() if path.name != "lock"}
    command = [sys.executable, "-X", "importtime", "-m", "grader", *graded.arguments("--json")]
    rerun = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in rerun.stderr.splitlines()}
    assert "grader.classroom.run" in imported
    assert not imported & {
        "pymc",
        "pandas",
        "grader.sandbox.launcher",
        "grader.authoring.class_tasks",
    }
    assert [student["score"] for student in json.loads(rerun.stdout)["students"]] == [10, 9.5, 0]
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_only_a_changed_answer_or_a_file_that_it_imports_is_regraded(graded, gradings):
    graded.write("class/s01/scratch.py", "x = 1")
    os.utime(graded.path / "class/s02/w1.py", (0, 0))
    graded.set("[points]\nw1 = 20")
    graded.run()
    assert not gradings
    assert graded.scores() == {"s01": 20, "s02": 19, "s03": 0}

    graded.write("class/s03/w1.py", "from notes import choice\nwhich_tanks_shrink = choice")
    for choice, score in (("c", 1), ("a", 0)):
        graded.write("class/s03/notes.py", f"choice = {choice!r}")
        graded.run()
        assert graded.scores()["s03"] == score
    assert gradings == ["W1", "W1"]


def test_another_fit_mode_regrades(desk, scripted, gradings):
    desk.write("class/s01/w1.py", desk.answer(5))
    desk.run()
    desk.run("--fit", "always")
    assert gradings == ["W1"] * 2


def test_a_later_download_loses_nobody(graded):
    graded.write("late/s04/notes.py", "")
    assert "s01; s02; s03" in graded.run(source="late")
    assert graded.scores() == {"s01": 10, "s02": 9.5, "s03": 0, "s04": 0}


def test_only_keeps_other_exercises_and_leaves_ungraded_ones_pending(graded, gradings):
    graded.write("class/s04/notes.py", "")
    graded.run("--only", "m1", expect=1)
    assert gradings == ["M1"] * 4
    rows = {row["student"]: row for row in graded.table("grades.csv")}
    assert (rows["s02"]["W1"], rows["s02"]["M1"], rows["s02"]["pending"]) == ("9.5", "0", "0")
    assert rows["s04"]["pending"] == "10"


def test_marks_on_stand_in_data_are_not_mixed_with_marks_on_real_data(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("grader.course.datasets.user_folder", lambda: tmp_path / "user")
    # A shortened stand-in plays the fetched file: only which of the two is in use matters here.
    course = Course.find(BUNDLED_COURSE)
    exercise, name = next((e, data.name) for e in course.ids for data in course.datasets(e) if data.stand_in)
    desk.write("class/s01/notes.py", "")
    desk.run("--only", exercise)
    assert desk.result("s01")["pending"] == 0
    fetched = course.data.download_path(name)
    fetched.parent.mkdir(parents=True, exist_ok=True)
    fetched.write_text("\n".join(course.data.load(name).csv.splitlines()[:-1]))
    assert "stand-in data, unlike the class" in desk.run("--only", "W1", expect=1)
    fetched.unlink()
    desk.run("--only", "W1")
    assert desk.result("s01")["pending"] == 0


def test_a_failed_worker_is_a_grader_fault_and_is_tried_again(graded, monkeypatch):
    graded.write("class/s04/notes.py", "")
    with monkeypatch.context() as patch:
        patch.setattr(LocalWorkers, "grade", lambda *_: 1 / 0)
        graded.run(expect=1)
    assert (graded.result("s04")["exercises"][0]["status"], graded.result("s04")["pending"]) == (
        "grader_fault",
        10,
    )
    graded.run()
    assert graded.result("s04")["exercises"][0]["status"] == "missing"


def test_a_crash_in_the_search_for_answers_is_a_grader_fault_and_is_tried_again(graded, monkeypatch):
    graded.write("class/s04/notes.py", "")
    graded.run()
    graded.write("class/s04/notes.py", "x = 1")
    with monkeypatch.context() as patch:
        patch.setattr("grader.classroom.planning.versions", lambda *_: 1 / 0)
        graded.run(expect=1)
    result = graded.result("s04")
    assert (result["exercises"][0]["status"], result["pending"]) == ("grader_fault", 10)
    assert not any("refused" in flag for flag in result["flags"])
    graded.run()
    assert graded.result("s04")["exercises"][0]["status"] == "missing"
    assert graded.scores() == {"s01": 10, "s02": 9.5, "s03": 0, "s04": 0}


def test_a_full_disk_at_any_write_is_explained_and_the_next_run_mends_it(graded, monkeypatch):
    graded.set("[points]\nW1 = 20")
    graded.run()
    clean, fsync = graded.contents(), os.fsync
    for room in range(16):
        graded.set()
        graded.run()
        graded.set("[points]\nW1 = 20")
        left = iter(range(room))

        def filling(descriptor, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            assert "No space left" in graded.run(expect=2)
        graded.run()
        assert graded.contents() == clean


def test_deleted_outputs_come_back_without_grading(graded, gradings):
    graded.run()
    before = graded.contents()
    for name in ("grades.csv", "students/s01/report.html", "students/s02/.stamp.json"):
        (graded.out / name).unlink()
    graded.run()
    assert graded.contents() == before
    assert not gradings


def test_marks_are_not_redone_under_the_built_in_settings_by_accident(graded):
    assert "graded as 'Homework 2'" in graded.run("--course", BUNDLED_COURSE, expect=2)


def test_a_folder_in_use_is_refused(graded):
    with FileLock(graded.out / ".tadpole-class" / "lock"):
        assert "Another `grade`" in graded.run(expect=2)
        assert "Another `grade`" in graded.override("s01", "W1", 1, expect=2)


def test_an_out_folder_that_is_not_ours_to_write_is_refused(desk):
    desk.write("class/s01/notes.py", "")
    mine = desk.write("out/grades.csv", "last term")
    assert "would overwrite" in desk.run(expect=2)
    assert mine.read_text() == "last term"
    desk.out = desk.path / "class" / "marks"
    assert "lies in the submissions" in desk.run(expect=2)


def test_a_refused_submission_is_listed_and_the_class_goes_on(graded):
    (graded.path / "class/s04").mkdir()
    graded.zip("class/s04/work.zip", {"../w1.py": graded.right})
    assert "refused" in graded.run()
    refused = graded.result("s04")
    assert (refused["exercises"][0]["status"], refused["pending"]) == ("error", 10)
    assert graded.scores()["s01"] == 10


def test_the_next_assignment_is_kept_out_of_the_last_ones_folder(graded):
    before = graded.contents()
    for title, ids in (("Homework 2", ["E1"]), ("Homework 3", ["W1", "E1"])):
        graded.write("course.toml", f"title = {title!r}\nexercises = {ids}")
        assert "sets another assignment" in graded.run(expect=2)
    assert graded.contents() == before
    graded.write("course.toml", 'title = "Frogs"\nexercises = ["w1"]')
    graded.run()
    assert graded.result("s01")["course"] == "Frogs"


def test_work_with_no_answer_at_all_is_flagged_until_it_is_marked_by_hand(graded):
    graded.write("class/s04/data.csv", "a,b")
    assert "No answer to any exercise" in graded.run()
    graded.override("s03", "W1", 0)
    # The first two are flagged as copies of the reference solution.
    assert [row["needs_a_look"] for row in graded.table("grades.csv")] == ["flag", "flag", "", "flag"]
