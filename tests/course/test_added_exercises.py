"""An assignment that began before the course gained L4 and L5 keeps its total."""

import pytest
from click.testing import CliRunner

from grader.classroom.assignment import current_assignment
from grader.cli.main import main
from grader.course.course import Course
from grader.results.stored import Assignment


@pytest.fixture
def first_25(builtin_course):
    return [name for name in builtin_course.ids if name not in ("L4", "L5")]


def course_of(folder, text):
    (folder / "course.toml").write_text(text)
    return Course.find(folder)


def test_a_new_assignment_has_them_all(tmp_path, builtin_course):
    assert len(builtin_course.select()) == 27
    assert len(course_of(tmp_path, 'order = ["H1", "W1"]').select()) == 27


def test_an_earlier_copy_of_the_settings_does_not_gain_them(tmp_path, first_25):
    course = course_of(tmp_path, f"order = {first_25}")
    assert course.select() == first_25
    assert course.select(["l4"]) == ["L4"]


def test_an_earlier_output_folder_gains_one_only_when_it_is_named(tmp_path, first_25):
    course = course_of(tmp_path, 'title = "Term"')
    assignment = Assignment(settings=course.settings, course_ids=first_25, exercises=[])
    for only, expected in [
        ([], first_25),
        ([], first_25),
        (["L4"], [*first_25, "L4"]),
        ([], [*first_25, "L4"]),
    ]:
        assignment = current_assignment(course, only, assignment)
        assert [terms.id for terms in assignment.exercises] == assignment.course_ids == expected


def test_an_earlier_handout_does_not_gain_them(tmp_path, first_25):
    for options in (["--only", ",".join(first_25)], []):
        assert CliRunner().invoke(main, ["handout", str(tmp_path), *options]).exit_code == 0
    assert Course.find(tmp_path).ids == first_25
