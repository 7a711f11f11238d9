import pytest


def test_an_override_survives_a_regrade_and_is_flagged_until_given_again(graded):
    assert "9.75 / 10" in graded.override("S02", "w1", "9,75", comment="=1+1")
    assert graded.table("overrides.csv")[0]["comment"] == "'=1+1"
    graded.write("class/s02/w1.py", graded.right)
    graded.run()
    (adjustment,) = graded.result("s02")["adjustments"]
    assert (adjustment["stale"], adjustment["automatic_score"], adjustment["comment"]) == (True, 10, "=1+1")
    assert graded.scores()["s02"] == 9.75
    graded.override("s02", "W1", 9.75, comment="=1+1")
    graded.run()
    assert not graded.result("s02")["adjustments"][0]["stale"]
    assert len(graded.table("overrides.csv")) == 1


def test_a_row_typed_before_a_resubmission_was_graded_is_flagged(graded):
    graded.write("out/overrides.csv", "student,exercise,check,score,comment\ns02,W1,,9,Seen")
    (graded.path / "class/s02/w1.py").rename(graded.path / "class/s02/w1.pdf")
    graded.run()
    assert graded.result("s02")["adjustments"][0]["stale"]


def test_a_check_can_be_overridden_and_deleting_the_row_withdraws_it(graded):
    (failed,) = [check for check in graded.result("s02")["exercises"][0]["checks"] if not check["passed"]]
    graded.override("s02", "W1", 0.5, "--check", failed["name"].upper())
    assert graded.scores()["s02"] == 10
    assert all(check["passed"] for check in graded.result("s02")["exercises"][0]["checks"])
    (graded.out / "overrides.csv").unlink()
    graded.run()
    assert graded.scores()["s02"] == 9.5


def test_an_override_settles_pending_marks(graded):
    (graded.path / "class/s04").mkdir()
    graded.zip("class/s04/work.zip", {"../w1.py": ""})
    graded.run()
    graded.override("s04", "W1", 6)
    assert (graded.result("s04")["score"], graded.result("s04")["pending"]) == (6, 0)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffStudent;Exercise;Check;Score;Comment;Who\r\n;;\r\nS02 ;w1;;7,5;Très bien;TA\r\n".encode(),
        "sep=;\nstudent;exercise;check;score;comment\ns02;W1;;7,5;Très bien".encode("cp1252"),
        "score\tstudent\texercise\tcheck\tcomment\n7.5\ts02\tW1\t\tTrès bien\n".encode("utf-16"),
        'Changes\n\nstudent,exercise,check,score,comment,\ns02,W1,,"7,5",Très bien,\n'.encode(),
    ],
)
def test_overrides_as_spreadsheets_save_them_are_read_and_added_to(graded, content):
    graded.write("out/overrides.csv", content)
    graded.override("s03", "W1", 1.5)
    graded.run()
    assert graded.scores() == {"s01": 10, "s02": 7.5, "s03": 1.5}
    assert graded.result("s02")["adjustments"][0]["comment"] == "Très bien"
    assert (b";TA" in content) == (b";TA" in (graded.out / "overrides.csv").read_bytes())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("s99,W1,,1,x", "no student 's99'"),
        ("s01,W99,,1,x", "no exercise 'W99'"),
        ("s01,W1,,full,x", "not 'full'"),
        ("s01,W1,,7,5,x", "under no heading"),
        ("s01,W1,,1,x\nS01,w1,,2,x", "same mark as row 2"),
    ],
)
def test_a_slip_in_the_sheet_is_named(graded, rows, cause):
    graded.write("out/overrides.csv", f"student,exercise,check,score,comment\n{rows}")
    assert cause in graded.run(expect=2)


def test_an_override_that_does_not_fit_changes_no_mark(graded):
    assert "more than the 10" in graded.override("s02", "W1", 75, expect=2)
    assert "no check 'style'" in graded.override("s02", "W1", 1, "--check", "style", expect=2)
    assert graded.table("overrides.csv") == []
    graded.write("out/overrides.csv", "student,exercise,check,score,comment\ns02,W1,,75,x")
    assert "was not applied" in graded.run()
    assert graded.scores()["s02"] == 9.5
