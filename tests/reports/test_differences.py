"""How the outputs show a model's reading, its differences and the student's code. All is synthetic."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.samples import MARKUP, check, exercise, student
from reports.slips import CODE, LINK, WIDE, at, wrong_models

from grader.reports.github import annotations, job_summary
from grader.reports.html import inline_report, student_report
from grader.reports.marked_code import highlighted
from grader.reports.terminal import print_student
from grader.reports.wording import printable
from grader.results.code import MAX_LINES, MAX_WIDTH, Excerpt, excerpts
from grader.submission.files import Location, SourceFile


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def marked_lines(page):
    """The text under each marked line of code, by its number."""
    found = re.findall(r'class="line failed"><span class="number">(\d+)</span>(.*?)\n  </div>', page, re.S)
    return {int(number): " ".join(text_of(rest).split()) for number, rest in found}


@pytest.mark.parametrize("render", [student_report, inline_report])
def test_each_difference_is_marked_on_its_line_and_a_repeat_points_back(render):
    lines = marked_lines(render(student(wrong_models())))
    assert sorted(lines) == [6, 9, 15]
    assert lines[6] == f'a_bar = pm.Normal("a_bar", 0, 10) {WIDE} Hint: Normal takes a standard deviation.'
    assert lines[9].endswith(LINK)
    assert lines[15].endswith("The same as at line 6.")


@pytest.mark.parametrize("render", [student_report, inline_report, job_summary])
def test_the_list_of_what_to_fix_names_each_line_once(render):
    fixes = text_of(render(student(wrong_models()))).partition("What to fix first")[2]
    fixes = re.split("Marks|Models", fixes)[0]
    # The last heads the second model, whose one difference is explained under the first.
    assert re.findall(r"line (\d+)", fixes) == ["6", "15", "9", "15"]


def test_an_error_is_marked_on_its_line_and_right_code_is_not_shown():
    failed = check("total", "failed", message="NameError: surv", hint="Take it from data.", location=at(22))
    work = exercise("W1", [failed, check("Fine", location=at(4))])
    work.code = excerpts([CODE], work.locations())
    page = student_report(student(work))
    assert marked_lines(page) == {22: "return surv.sum() NameError: surv Hint: Take it from data."}
    assert "a_bar" not in page


def test_a_difference_is_told_even_if_its_code_is_not_in_the_result():
    page = student_report(student(wrong_models().model_copy(update={"code": []})))
    assert "Normal takes a standard deviation." in page


def test_the_terminal_prints_the_reading_beside_the_statement_and_a_slip_once(capsys):
    print_student(student(wrong_models()))
    printed = capsys.readouterr().out
    assert re.search(r"6  a_bar ~ Normal\(0, 10\) +✗  a_bar ~ Normal\(0, 1.5\)\n", printed)
    assert re.search(r"✓  \(your sigma is sigma_tank\)", printed)
    assert printed.count(WIDE) == 1
    assert f"line 6; line 15: {WIDE}" in printed
    assert "It shares 1 difference with multilevel_model, explained there." in printed


def test_models_with_the_same_slips_are_one_thing_to_fix(capsys):
    work = wrong_models()
    del work.models[1].differences[1]
    print_student(student(work))
    assert capsys.readouterr().out.startswith("W1 multilevel_model and half_normal_model (3 marks)")


def test_github_gets_every_difference_at_its_line():
    result = student(wrong_models())
    found = re.findall(r"::error file=w1.py,line=(\d+),.*?::(.*?)(?:%0A.*)?\n", annotations(result))
    assert sorted(found) == [("15", WIDE), ("6", WIDE), ("9", LINK)]
    assert job_summary(result).count("Yours is Normal(0, 10)") == 1


def test_an_excerpt_is_the_statement_around_its_line_and_stays_in_its_cell():
    notebook = SourceFile(
        path="n.ipynb", text="x = 1\ndef f():\n\n    pass\n\n  y = 2\n", cell_starts=[1, 2, 6]
    )
    [excerpt] = excerpts([notebook], [Location(file="n.ipynb", cell=2, line=3)])
    assert (excerpt.start.cell, excerpt.start.line, excerpt.lines) == (2, 1, ["def f():", "", "    pass"])


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(-5, 3000), st.none() | st.integers(-2, 5)), max_size=40))
def test_excerpts_are_bounded_whatever_the_locations(places):
    file = SourceFile(path="a.py", text="def f():\n" + f"    {'x' * 500}\n" * 2000, cell_starts=[1, 900])
    found = excerpts([file], [Location(file="a.py", line=line, cell=cell) for line, cell in places])
    lines = [line for excerpt in found for line in excerpt.lines]
    assert len(lines) <= MAX_LINES
    assert all(len(line) <= MAX_WIDTH for line in lines)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(["", "'''", "f'{x", "\t# <i>", "\\", "\x0c", *MARKUP.split("\n")]), max_size=6)
)
def test_highlighting_keeps_every_line_as_text(lines):
    shown = highlighted(Excerpt(start=at(1), lines=lines))
    assert [text_of(line) for line in shown] == [printable(line) for line in lines]
    assert {tag for line in shown for tag in re.findall(r"</?(\w+)", line)} <= {"span"}


def test_a_comparison_of_fits_counts_towards_the_wrong_model_among_them(capsys):
    work = wrong_models()
    models = ["single_model", "half_normal_model"]
    order = check("Order", "failed", 4, message="Reversed.", fit="sampled", models=models, location=at(1))
    print_student(student(exercise("W1", [*work.checks, order], models=work.models)))
    assert capsys.readouterr().out.startswith("W1 half_normal_model (5 marks)")
