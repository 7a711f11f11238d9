import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports import samples
from reports.samples import PRIOR, check, exercise, student

from grader.checks.marks import WrittenAnswer
from grader.reports.axes import Axis, drawable
from grader.reports.html import inline_report, student_report
from grader.results.exercise import ModelResult
from grader.results.student import Adjustment
from grader.submission.files import Location


def words(page):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S).split())


def fix_first(result):
    return words(student_report(result).split("What to fix first")[1].split("</section>")[0])


def drawn(*figures):
    return student_report(student(exercise("W1", [check("Fine")], figures=list(figures))))


def test_a_mistake_of_a_model_and_of_its_check_is_said_once():
    advice = fix_first(student(samples.wrong_prior()))
    assert advice.count(PRIOR) == 1
    assert "2 marks w1_frogs.py, line 12" in advice
    assert "Hint: Which prior has a rate?" in advice


def test_a_fit_that_is_off_because_of_a_wrong_model_counts_towards_that_model():
    work = samples.wrong_prior()
    off = check("WAIC", "failed", 3, message="Too high.", fit="sampled", location=samples.PLACE)
    advice = fix_first(student(exercise("W1", [*work.checks, off], models=work.models)))
    assert "multilevel_model 5 marks" in advice
    assert "Too high." not in advice


@pytest.mark.parametrize("status", ["graded", "error"])
def test_one_error_in_two_models_is_charged_to_each_at_its_own_line(status):
    faults = {
        line: {"message": "NameError", "location": Location(file="w1.py", line=line)} for line in (1, 2)
    }
    models = [ModelResult(name=f"model_{line}", verdict="error", **fault) for line, fault in faults.items()]
    checks = [check(f"Check {line}", "failed", 2 * line, **fault) for line, fault in faults.items()]
    message = "NameError" if status == "error" else ""
    advice = fix_first(student(exercise("W1", checks, status, models=models, message=message)))
    assert re.findall(r"(\d) marks w1.py, line (\d)", advice) == [("4", "2"), ("2", "1")]
    assert advice.count("NameError") == 2


def test_code_that_does_not_run_comes_first_and_then_what_costs_most():
    losses = [check("Cheap", "failed", 1, message="a"), check("Dear", "failed", 5, message="b")]
    advice = fix_first(student(exercise("W1", losses), samples.unrun("M2", "error", "SyntaxError")))
    assert advice.index("SyntaxError") < advice.index("Dear") < advice.index("Cheap")


def test_own_coding_pending_marks_and_our_faults_are_nothing_to_fix():
    text = words(student_report(student(samples.open_model(), samples.unrun("H2", "grader_fault", "Ours."))))
    assert "What to fix first" not in text
    assert "your own coding" in text
    assert "4 marks pending, neither awarded nor lost" in text


@pytest.mark.parametrize("render", [student_report, inline_report])
def test_an_answer_that_is_marked_later_has_not_passed(render):
    right = words(render(student(exercise("W1", [check("Model")]))))
    later = words(render(student(exercise("W1", [check("Model"), check("Why", "deferred")]))))
    for praise in ("all passed", "Every check passed"):
        assert praise in right
        assert praise not in later
    assert "answered, marked later" in later


def test_a_written_answer_is_not_said_to_have_had_a_mark_from_the_grader():
    answer = check("Why?", "failed", written=WrittenAnswer(text="Because."))
    result = student(exercise("W1", [answer]))
    result.adjustments = [Adjustment(exercise="W1", check="Why?", score=0.5, automatic_score=0, comment="")]
    text = words(student_report(result))
    assert "Your instructor gave “Why?” 0.5 marks." in text
    assert "the grader gave" not in text


@pytest.mark.parametrize(
    "expected",
    [
        "4.5 / 16",
        "Yours 1.55 Target 1.62 Tolerance ± 0.09, plus Monte Carlo error Fit sampled from your model",
        "M1 used simulated stand-in data",
        "1 day late",
        "to 1 (the grader gave 0). Near enough.",
        "The second of two attempts was graded.",
        "essay.pdf not graded not Python",
        "Why: Small ones say least.",
        "No answer found for H1",
    ],
)
def test_the_report_accounts_for_the_mark(expected):
    assert expected in words(student_report(samples.mixed()))


@pytest.mark.parametrize("render", [student_report, inline_report])
def test_flags_are_for_the_instructor_alone(render):
    result = student(exercise("W1", [check("Model")], flags=["suspicious"]), flags=["suspicious"])
    assert "suspicious" not in render(result)


def test_a_long_course_makes_a_small_report():
    assert len(student_report(student(*(samples.wrong_prior(f"W{i}") for i in range(25))))) < 500_000


def test_points_are_placed_by_their_values_and_a_lost_one_is_owned_up_to():
    page = drawn(samples.scatter(samples.series("student", [0, math.nan, 5, 10], x=[0, 1, 5, 10])))
    assert 'd="M37 963h.1M500 500h.1M963 37h.1"' in page
    assert "Student: 3 plotted, from 0 to 10" in page
    assert "Not drawn, as not finite or too many: 1 value." in page


def test_a_huge_series_is_thinned():
    assert len(drawn(samples.scatter(samples.series("data", [i % 997 for i in range(100_000)])))) < 60_000


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.floats(), max_size=5), st.lists(st.floats(), max_size=5))
def test_any_numbers_give_coordinates_inside_the_picture(x, y):
    line = samples.series("student", y, x)
    rows = [("a", "student", a, b, a) for a, b in zip(x, y, strict=False)]
    page = drawn(samples.scatter(line), samples.curves(line), samples.intervals(*rows))
    assert all(0 <= float(share) <= 100 for share in re.findall(r' [xy][12]?="([^"]*)%"', page))
    for path in re.findall(r' d="([^"]*)"', page):
        assert all(0 <= float(number) <= 1000 for number in re.split("[MLh ]", path) if number)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.floats().filter(drawable), max_size=3))
def test_each_tick_stands_where_its_label_says(values):
    axis = Axis.around(values)
    assert 1 <= len(axis.ticks) <= 7
    for tick in axis.ticks:
        assert axis.percent(float(tick.label)) == pytest.approx(tick.percent, abs=0.11)
