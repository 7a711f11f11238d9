"""What may leave the output folder, and what becomes of damage to it."""

import random
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.locations import BUNDLED_COURSE


def test_a_partly_graded_assignment_is_not_uploaded(desk, scripted):
    desk.set(exercises=["W1", "H1"])
    desk.write("class/s01/w1.py", desk.answer(10))
    assert "H1 has not been graded" in desk.run("--only", "W1", "--gradebook", desk.export([1], 20))
    assert desk.uploaded() == {}
    desk.run("--only", "H1")
    assert desk.uploaded() == {1: 10}


def test_work_that_changed_outside_of_only_is_not_uploaded(desk, scripted):
    desk.set(exercises=["W1", "H1"])
    desk.write("class/s01/w1.py", desk.answer(4))
    desk.run("--gradebook", desk.export([1], 20))
    desk.write("class/s01/w1.py", desk.answer(10))
    desk.run("--only", "H1", expect=1)
    assert desk.uploaded() == {}


def test_without_its_worksheet_no_report_is_addressed_for_moodle(desk, scripted):
    said = desk.run(source=desk.zip("a.zip", {"Team A_7302_assignsubmission_file/w1.py": desk.answer(5)}))
    with zipfile.ZipFile(desk.out / "reports.zip") as reports:
        assert reports.namelist() == ["Team A_7302.html"]
    assert "The worksheet, as --gradebook" in said


def test_an_anonymous_download_is_said_to_be_the_cause_of_an_empty_upload(desk, scripted):
    download = desk.zip("a.zip", {"anon_12345_880_w1.py": desk.answer(5)})
    said = desk.run("--gradebook", desk.export([12345]), source=download)
    assert desk.uploaded() == {}
    assert "anonymous grad" in said and "gives to every member" in said


def test_sums_hold_as_they_are_shown(desk, scripted):
    rng = random.Random(0)
    for n in range(1, 10):
        desk.write(f"class/s{n:02}/all.py", desk.answer(n) + desk.answer(rng.randrange(11), "H1"))
    policy = 'due = 2027-02-01\ntimezone = "UTC"\n[late]\npercent_per_day = 3.33\n'
    desk.set(policy + "[points]\nW1 = 3.335\nH1 = 6.665", ["W1", "H1"])
    desk.run()
    desk.override("s01", "s04", "s07", "late", 1)
    for row in desk.table("grades.csv"):
        assert float(row["W1"]) + float(row["H1"]) - float(row["late_penalty"]) == pytest.approx(
            float(row["score"])
        )
        for exercise in desk.result(row["student"])["exercises"]:
            checks = exercise["checks"]
            for key in ("score", "max_score"):
                assert sum(round(check[key], 2) for check in checks) == pytest.approx(round(exercise[key], 2))
            assert all(check["score"] == check["max_score"] for check in checks if check["passed"])


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old.replace(b"6", b"9")])
def test_any_damaged_file_is_rebuilt_or_named(desk, scripted, damage):
    desk.write("class/s01/w1.py", desk.answer(6))
    export = desk.export([1])
    desk.run("--gradebook", export)
    clean = desk.contents()
    for path, content in clean.items():
        if path.name != "overrides.csv" and damage(content) != content:
            path.write_bytes(damage(content))
            said = desk.run()
            assert desk.contents() == clean or f"{path.name} is damaged" in said, path
            desk.run("--gradebook", export)
            assert desk.contents() == clean, path


def test_a_damaged_history_is_named_and_its_overrides_still_count(desk, scripted):
    desk.write("class/s01/w1.py", desk.answer(6))
    desk.run()
    desk.override("s01", "W1", 8)
    desk.write("out/decisions.jsonl", '{"id": ')
    assert "decisions.jsonl were damaged" in desk.run()
    assert desk.scores() == {"s01": 8}


def test_regrade_grades_everyone_again_even_if_not_in_the_download(desk, scripted, gradings):
    for source, student in (("class", "s01"), ("later", "s02")):
        desk.write(f"{source}/{student}/w1.py", desk.answer(6))
        desk.run(source=source)
    desk.run()
    assert len(gradings) == 2
    desk.run("--regrade")
    assert len(gradings) == 4


def test_a_crash_keeps_its_whole_traceback_for_staff_alone(desk, scripted, monkeypatch):
    def deep_inside(*_):
        raise KeyError("the cause")

    monkeypatch.setattr("grader.judging.exercise._grade_version", deep_inside)
    desk.write("class/s01/w1.py", desk.answer(6))
    desk.run(expect=1)
    traceback = desk.result("s01")["exercises"][0]["traceback"]
    assert all(part in traceback for part in ("in grade_versions", "in deep_inside", "the cause"))
    assert "deep_inside" not in desk.page("s01")


def test_a_course_whose_build_failed_is_refused(desk):
    shutil.copytree(
        BUNDLED_COURSE / "key/public",
        desk.path / "key/public",
        ignore=shutil.ignore_patterns("fits", "sheets"),
    )
    desk.write("course.toml", "")
    desk.write("solutions/x1_new.py", "not Python")
    desk.write("solutions/rubrics/x1_new.py", "")
    desk.write("class/s01/w1.py", "")
    assert "The key lacks X1" in desk.run(expect=2)


def test_a_key_a_folder_and_overrides_of_format_1_open_whole(desk):
    """The first release wrote all of these, for synthetic work. Its pages are left out, to be rebuilt."""
    shutil.copytree(Path(__file__).parent / "format_1", desk.path, dirs_exist_ok=True)
    scores, uploaded = desk.scores(), desk.uploaded()
    assert uploaded == {1: 5, 2: 3.6, 3: 2}
    desk.override("two_2", "late", 1)
    assert desk.scores() == scores
    assert desk.uploaded() == {1: 5, 3: 2}  # its course.toml does not say who takes the late penalty
    assert len((desk.out / "decisions.jsonl").read_text().splitlines()) == 4

    # Work that a new download lacks keeps its marks, and the overrides keep their shares.
    with (desk.path / "course.toml").open("a") as settings:
        settings.write('applied_by = "tadpole"\n[points]\nX1 = 20\n')
    later = desk.zip("later.zip", {"one_1_990_notes.py": ""})
    for source in (later, "download"):
        desk.run(source=source)
        assert desk.scores() == {student: 4 * score for student, score in scores.items()}
        assert desk.uploaded() == uploaded
    assert [check["id"] for check in desk.result("one_1")["exercises"][0]["checks"]][0] == "same:mean_model"
