"""An instructor copies a built-in exercise, changes it, and sets it beside another built-in one."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.course.course import Course
from grader.platforms.gradescope.autograder import set_up
from grader.sandbox.confinement import confinement_problem


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, grade):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "course.toml").write_text('title = "Week 3"\nexercises = ["W1", "S1"]')
    assert grade("new", "S1", "--from", "e1", "--title", "My priors", "--course", folder).exit_code == 0
    solution = folder / "solutions/s1_my_priors.py"
    changed = solution.read_text().replace("Normal(0, 2)", "Normal(0, 3)").replace('"a", 0, 2', '"a", 0, 3')
    solution.write_text(changed)
    data = folder / "data/reedfrogs.csv"
    data.write_text(data.read_text().replace(",", ";").replace(".", ","), encoding="utf-16")
    built = grade("build", "--course", folder)
    assert built.exit_code == 0, built.output
    return folder


@pytest.fixture(scope="module")
def answers(mixed, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "s01"
    folder.mkdir()
    for path in (mixed / "solutions/s1_my_priors.py", repository / "solutions/w1_tadpole_tanks.py"):
        shutil.copy(path, folder)
    return folder


def test_the_copy_has_its_own_name_and_its_datas_licence(mixed, grade):
    assert "GNU GENERAL PUBLIC LICENSE" in (mixed / "data/COPYING").read_text()
    assert grade("show", "S1", "--course", mixed).stdout.startswith("# S1: My priors")
    assert "1 of 1 exercises verified" in grade("verify", "--course", mixed).stdout


def test_a_class_is_graded_on_both(mixed, answers, grade, tmp_path):
    assert grade("run", answers.parent, "--course", mixed, "--out", tmp_path, "--trust-code").exit_code == 0
    result = json.loads((tmp_path / "students/s01/results.json").read_text())
    assert [(each["id"], each["score"]) for each in result["exercises"]] == [("W1", 10), ("S1", 10)]


def test_a_handout_holds_both_and_no_solution(mixed, answers, grade, tmp_path, monkeypatch):
    assert grade("handout", tmp_path / "out", "--course", mixed).exit_code == 0
    monkeypatch.chdir(tmp_path / "out")
    assert not [*Path().rglob("private"), *Path().rglob("solutions")]
    assert Course.find().home("W1").folder == Path("built-in").resolve()
    assert grade("check").exit_code == 1
    shutil.copytree(answers, "exercises", dirs_exist_ok=True)
    checked = grade("check")
    assert checked.exit_code == 0, checked.output


@pytest.mark.skipif(bool(confinement_problem()), reason="this machine cannot confine code")
def test_an_autograder_holds_both(mixed, grade, tmp_path, capsys):
    assert grade("gradescope", "--out", tmp_path / "autograder.zip", "--course", mixed).exit_code == 0
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "source")
    assert Course.find(tmp_path / "source/course").home("W1").folder.is_relative_to(tmp_path)
    set_up(tmp_path)
    assert capsys.readouterr().out.count("full marks") == 2


def test_one_name_for_two_tables_is_refused(mixed, grade, tmp_path):
    folder = shutil.copytree(mixed, tmp_path / "course")
    (folder / "data/reedfrogs.csv").write_text("density,surv\n10,9\n10,4\n25,11\n")
    (folder / "solutions/rubrics/s1_my_priors.py").write_text(
        "from grader.rubric import *\n"
        "rubric = Rubric(data='reedfrogs', models=[], hints=['-'], checks=[Written('why', '?', '-')])"
    )
    assert grade("build", "--course", folder).exit_code == 0
    assert "Rename yours" in grade("handout", tmp_path / "out", "--course", folder).stderr


@pytest.mark.parametrize(("original", "needed"), [("M2", "M1"), ("W6", "W3")])
def test_a_copy_brings_the_exercises_whose_models_it_uses(grade, tmp_path, original, needed):
    assert f"{needed} is copied too" in grade("new", "S1", "--from", original, "--course", tmp_path).stdout
    built = grade("build", "--course", tmp_path)
    assert built.exit_code == 0, built.output
    assert {*Course.find(tmp_path).ids} == {needed, "S1"}
