"""Several uploads of one student, over several downloads, and what their lateness costs."""

import json
import os

import pytest

pytestmark = pytest.mark.usefixtures("scripted")

UNSAID = 'due = 2027-02-01T12:00:00\ntimezone = "UTC"\n[late]\npercent_per_day = 10\n'
POLICY = UNSAID + 'applied_by = "tadpole"\n'
BOTH = ["W1", "H1"]
WORKSHEET = (
    "Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)\n"
)


def blackboard(desk, name, *attempts):
    files = {f"HW_s01_attempt_2027-{day}-09-00-00_{path}": text for day, path, text in attempts}
    return desk.run(source=desk.zip(name, files))


def moodle(desk, marks, status="Submitted for grading", time="-", sheet=None, name="Student One"):
    files = {f"{name}_7_assignsubmission_file/w1.py": desk.answer(marks)}
    sheet = (
        sheet or f'{WORKSHEET}Participant 7,Student One,A123,s01@example.org,"{status}",,10,Yes,"{time}",-'
    )
    return desk.run("--gradebook", desk.write("sheet.csv", sheet), source=desk.zip("moodle.zip", files))


def test_one_attempt_for_each_file_loses_none(desk):
    desk.set(exercises=BOTH)
    blackboard(
        desk, "a.zip", ("01-30", "work.py", desk.answer(7)), ("01-31", "work.py", desk.answer(9, "H1"))
    )
    assert desk.scores() == {"s01": 16}
    assert "upload 1/work.py" in desk.page("s01")


@pytest.mark.parametrize("newer_first", [True, False])
def test_the_newer_attempt_counts_in_whichever_order_the_downloads_come(desk, newer_first):
    downloads = [("01-25", "w1.py", desk.answer(9)), ("01-31", "w1.py", desk.answer(6))]
    for attempt in downloads[:: -1 if newer_first else 1]:
        blackboard(desk, "download.zip", attempt)
    assert desk.scores() == {"s01": 6}


def test_a_folder_that_was_replaced_does_not_come_back(desk):
    desk.write("class/s01/w1.py", desk.answer(9))
    desk.write("later/s01/w1.py", desk.answer(6))
    for source, score in (("class", 9), ("later", 6), ("class", 6)):
        desk.run(source=source)
        assert desk.scores() == {"s01": score}


def test_both_are_graded_when_the_runs_and_the_dates_disagree_on_which_is_newer(desk):
    desk.write("class/s01/w1.py", desk.answer(9))
    os.utime(desk.write("stale/s01/w1.py", desk.answer(2)), (1e9, 1e9))
    desk.run()
    desk.run(source="stale")
    assert desk.scores() == {"s01": 9}


def test_a_file_is_edited_in_place_but_one_that_goes_is_kept_and_flagged(desk):
    for marks in (9, 3, 9):
        path = desk.write("class/s01/w1.py", desk.answer(marks))
        desk.run()
        assert desk.scores() == {"s01": marks}
    path.unlink()
    assert "No longer in the student's folder" in desk.run()
    assert desk.scores() == {"s01": 9}


@pytest.mark.parametrize("late_marks", [5, 8, 10])
def test_late_work_never_leaves_less_than_the_work_that_was_on_time(desk, late_marks):
    desk.set(POLICY)
    blackboard(desk, "a.zip", ("02-01", "w1.py", desk.answer(8)), ("02-03", "w1.py", desk.answer(late_marks)))
    assert desk.scores() == {"s01": 8}
    assert "an earlier attempt counts" in desk.result("s01")["late_note"]


def test_canvas_late_work_is_held_until_one_command_gives_the_days(desk):
    desk.set(POLICY, BOTH)
    first = {
        "one_1_880_w1.py": desk.answer(10),
        "two_LATE_2_881_w1.py": desk.answer(5),
        "three_3_882_w1.py": desk.answer(4),
    }
    desk.run("--gradebook", desk.export([1, 2, 3], 20), source=desk.zip("a.zip", first))
    assert desk.uploaded() == {1: 10, 3: 4}
    assert "applied_by" in desk.page()
    desk.run(source=desk.zip("b.zip", {"one_LATE_1_990_h1.py": desk.answer(10, "H1")}))
    assert desk.uploaded() == {3: 4}
    desk.override("pending", "late", 2, comment="As Canvas shows")
    assert desk.uploaded() == {1: 18, 2: 4, 3: 4}
    assert "As Canvas shows" in desk.page("two_2")
    desk.override("1", "2", "late", 0)
    assert desk.uploaded() == {1: 20, 2: 5, 3: 4}


@pytest.mark.parametrize(("taker", "uploaded"), [("tadpole", 8), ("platform", 10)])
def test_a_penalised_mark_is_uploaded_only_once_it_is_known_who_takes_the_penalty(desk, taker, uploaded):
    desk.set(UNSAID)
    work = desk.zip("a.zip", {"one_LATE_1_880_w1.py": desk.answer(10), "two_2_881_w1.py": desk.answer(5)})
    desk.run("--gradebook", desk.export([1, 2]), source=work)
    said = desk.override("1", "late", 2)
    assert desk.uploaded() == {2: 5}
    assert desk.scores() == {"one_1": 8, "two_2": 5}
    for output in (said, desk.page(), desk.run(source=work)):
        assert "on top of Tadpole" in output
    desk.set(UNSAID + f'applied_by = "{taker}"')
    assert "on top of Tadpole" not in desk.run(source=work)
    assert desk.uploaded() == {1: uploaded, 2: 5}


def test_a_penalty_that_the_platform_takes_is_not_taken_here_too(desk):
    desk.set(UNSAID + 'applied_by = "platform"')
    desk.run(
        "--gradebook", desk.export([1]), source=desk.zip("a.zip", {"one_LATE_1_880_w1.py": desk.answer(10)})
    )
    assert desk.uploaded() == {1: 10}
    desk.override("1", "late", 2)
    assert desk.uploaded() == {1: 10}


@pytest.mark.parametrize(
    ("status", "time", "extension", "grade"),
    [
        ("Submitted for grading - 2 days 3 hours late", "-", 0, 7),
        ("Submitted for grading - 2 days 3 hours late", "-", 2, 9),
        ("Submitted for grading - 5 mins 2 secs late", "Monday, February 1, 2027, 12:05 PM", 0, 9),
        ("Submitted for grading - 2 days late", "Wednesday, 3 February 2027, 12:30 PM", 0, 7),
        ("Submitted for grading - 1 hour 5 mins late", "Monday, 1 February 2027, 8:05 AM", 0, 9),
        ("Submitted for grading", "Tuesday, 2 February 2027, 3:00 AM", 0, 9),
        (
            "Submitted for grading - Extension granted until: Friday, 5 February 2027, 12:00 PM",
            "4 February 2027, 15:00",
            0,
            10,
        ),
        ("Submitted for grading", "-", 0, 10),
    ],
)
def test_the_days_are_taken_from_moodles_worksheet(desk, status, time, extension, grade):
    desk.set(f"{POLICY}[extensions]\n7 = {extension}")
    moodle(desk, 10, status, time)
    assert desk.uploaded() == {7: grade}


def test_a_worksheet_that_is_older_than_the_work_settles_nothing(desk):
    desk.set(POLICY)
    moodle(desk, 5, time="Monday, 1 February 2027, 9:00 AM")
    moodle(desk, 10, time="Monday, 1 February 2027, 9:00 AM")
    assert desk.uploaded() == {} and "fresh worksheet" in desk.page()
    moodle(desk, 10, time="Monday, 1 February 2027, 1:00 PM")
    assert desk.uploaded() == {7: 9}


def test_a_moodle_draft_waits_for_a_decision(desk):
    moodle(desk, 8, "Draft (not submitted)")
    assert desk.uploaded() == {} and desk.holds("Student One_7") == ["draft"]
    for accepted in (0, 1):
        desk.override("7", "draft", accepted)
        assert desk.uploaded() == {7: 8 * accepted}


def test_blind_marking_calls_nobody_by_their_status(desk):
    header = WORKSHEET.replace("Full name,ID number,Email address,", "")
    rows = "Participant 7,Submitted for grading,,10,Yes,-,-\nParticipant 8,No submission,,10,Yes,-,-"
    assert "No submission" not in moodle(desk, 8, sheet=header + rows, name="Participant")
    assert desk.table("upload.csv") == [
        {"Identifier": "Participant 7", "Last modified (grade)": "-", "Grade": "8"}
    ]


@pytest.mark.parametrize("word", ["成绩", "评分"])
def test_a_chinese_worksheet_is_read_with_its_dates(desk, word):
    desk.set(POLICY)
    header = f"识别码,全名,电子邮件地址,状态,成绩,最高成绩,成绩可更改,最后修改（提交）,最后修改（{word}）\n"  # noqa: RUF001
    row = "参与者7,学生一,s01@example.org,已提交,,10,是,2027年02月3日 星期三 03:00,-"
    assert "tick the box" in moodle(desk, 10, sheet=header + row, name="学生一")
    assert desk.uploaded() == {7: 8}


@pytest.mark.parametrize(("status", "grade"), [("No submission", 10), ("Submitted - 1 day 2 hours late", 8)])
def test_a_folder_is_matched_by_moodles_id_number_and_takes_its_days(desk, status, grade):
    desk.set(POLICY)
    desk.write("class/a123/w1.py", desk.answer(10))
    row = f"Participant 7,Student One,A123,s01@example.org,{status},,10,Yes,-,-"
    desk.run("--gradebook", desk.write("sheet.csv", WORKSHEET + row))
    assert desk.uploaded() == {7: grade}


def test_a_damaged_copy_of_earlier_work_loses_none_of_its_marks(desk):
    desk.set(exercises=BOTH)
    blackboard(desk, "a.zip", ("01-30", "w1.py", desk.answer(7)))
    (desk.out / "students/s01/.work.json").write_text(json.dumps({}))
    blackboard(desk, "b.zip", ("01-31", "h1.py", desk.answer(9, "H1")))
    assert desk.scores() == {"s01": 16}
