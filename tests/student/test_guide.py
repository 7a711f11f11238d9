import json
import sys
from pathlib import Path

import pytest

from grader.course.course import Course


def test_hints_come_one_at_a_time_and_run_out(handout, grade):
    hints = Course.find().exercise("M1").rubric.hints
    for given in [*range(1, len(hints) + 1), len(hints)]:
        shown = grade("hint", "m1").stdout
        assert [hint for hint in hints if hint in shown] == hints[:given]
    assert "last hint" in shown


def test_show_gives_the_next_statement_and_its_file(handout, grade):
    shown = grade("show").stdout
    assert Course.find().exercise("W1").statement in shown
    assert "exercises/w1_tadpole_tanks.py" in shown


def test_damaged_progress_is_a_fresh_start(handout, grade):
    grade("hint", "W1")
    Path(".tadpole/W1.json").write_text("{")
    assert "0 of 2 done" in grade("list").stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("chec", "plain,check"), ("hint m", "plain,m1"), ("check W1 M", "plain,M1"), ("check ex", "file,ex")],
)
def test_the_shell_completes(handout, run, typed, offered):
    asked = {"COMP_WORDS": f"grade {typed}", "COMP_CWORD": len(typed.split())}
    assert run("grade", _GRADE_COMPLETE="bash_complete", **asked).stdout.split() == [offered]


def test_listing_and_help_load_nothing_heavy(handout, run):
    for command in ("list", "--help"):
        imported = run(sys.executable, "-X", "importtime", "-m", "grader", command).stderr.split()
        assert "click" in imported
        assert not {"numba", "pymc", "pandas", "scipy", "IPython"}.intersection(imported)


def test_the_doctor_finds_data_that_was_edited(handout, grade):
    frogs = Path("data/reedfrogs.csv")
    frogs.write_text(frogs.read_text().replace("big", "large"))
    examined = grade("doctor", "--json")
    assert examined.exit_code == 1
    findings = json.loads(examined.stdout)
    failed = [finding for finding in findings if finding["state"] == "fail"]
    assert {finding["subject"] for finding in failed} == {"Key and data"}
    assert "Restore the files" in failed[0]["detail"]
    assert {"Installation", "Running your code", "Sandbox"} < {finding["subject"] for finding in findings}


def test_show_has_the_questions_and_not_their_answers(grade, repository):
    shown = grade("show", "H1", "--course", repository).stdout
    assert "`largest_shift`: Where do the two models disagree most?\n\n- a) In the districts" in shown
    assert "District 3 has two women" not in shown
