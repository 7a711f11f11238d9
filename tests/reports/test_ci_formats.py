import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from reports import samples
from reports.samples import MARKUP, PRIOR, check, exercise, student

from grader.errors import UserError
from grader.platforms.classroom50 import classroom50_result
from grader.platforms.gradescope.results import gradescope_results
from grader.reports.github import annotations, job_summary
from grader.reports.junit import junit_xml
from grader.results.exercise import ModelResult
from grader.submission.files import Location

RUNNER = {
    "CLASSROOM": "bayes",
    "ASSIGNMENT": "hw2",
    "SUBMISSION_TAG": "submit/2027-02-01T10-00-00Z-0a1b2c3",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
    "REVIEW_URL": "https://example.org/review",
}


def classroom50(result):
    return classroom50_result(result, RUNNER)


def gradescope_before_publishing(result):
    results = json.loads(gradescope_results(result))
    return json.dumps([results["output"], [t for t in results["tests"] if t["visibility"] == "visible"]])


def with_secrets(outcome):
    told = {"message": f"secret {outcome}", "hint": f"secret {outcome}"}
    checks = [
        check("Open", "failed", message="Too wide."),
        check("A secret check", outcome, kind="same", hidden=True, **told),
        check("Which is it", outcome, kind="conclusion", value="b", explanation="secret", **told),
        check("With no value to show", outcome, kind="conclusion", points=0, **told),
    ]
    model = ModelResult(name="model", verdict="same" if outcome == "passed" else "differs", **told)
    return student(exercise("W1", checks, models=[model], flags=["secret"]), flags=["secret"])


@pytest.mark.parametrize(
    "output", [junit_xml, job_summary, annotations, classroom50, gradescope_before_publishing]
)
def test_right_and_wrong_look_the_same_until_marks_are_published(output):
    right, wrong = output(with_secrets("passed")), output(with_secrets("failed"))
    assert right == wrong
    assert "secret" not in right
    assert "Too wide." in right


def test_a_students_own_check_does_not_pass_a_blank_conclusion_off_as_answered():
    blank = check("Which is it", "failed", kind="conclusion", message="Not answered yet.")
    assert "Not answered yet." in annotations(student(exercise("W1", [blank]), had_answers=False))


def test_junit_tells_failures_from_our_faults_and_from_what_is_not_marked():
    root = ElementTree.fromstring(junit_xml(samples.mixed()))
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["13", "5", "2", "3"]
    case = root.find(".//testcase[failure]")
    assert (case.get("classname"), case.get("file")) == ("W1", "w1_frogs.py")
    assert case.find("failure").text.startswith(f"0 / 2: {PRIOR}")
    assert "line 12" in case.find("failure").text


def test_junit_is_well_formed_whatever_the_text():
    root = ElementTree.fromstring(junit_xml(samples.saying(MARKUP + "\x00\uffff]]>")).encode())
    assert "<b>x</b>\"'&amp; [bold]y[/] [/oops] **z**|\n" in root.find(".//failure").text


def test_an_annotation_points_at_the_line():
    assert annotations(student(samples.wrong_prior())) == (
        f"::error file=w1_frogs.py,line=12,title=W1 multilevel_model::{PRIOR}"
        "%0AHint: Which prior has a rate?\n"
    )


def test_an_annotation_names_a_notebooks_cell_and_no_line_of_its_json():
    failed = check("A", "failed", message="Off.", location=Location(file="w1.ipynb", cell=4, line=2))
    assert annotations(student(exercise("W1", [failed]))) == (
        "::error file=w1.ipynb,title=W1 A::w1.ipynb, cell 4, line 2: Off.\n"
    )


def test_text_cannot_end_an_annotation_or_start_another():
    lines = annotations(samples.saying(MARKUP + "\r::notice::x")).splitlines()
    assert len(lines) == 2
    for line in lines:
        assert re.match(r"::error (\w+=[^:,]*,?)+::<b>", line)
        assert "%0A::error::a,b 100%250A" in line


def test_githubs_limits_are_kept():
    checks = [check(f"C{i}", "failed", message=f"{i}:" + "é" * 9000) for i in range(80)]
    result = student(exercise("W1", checks))
    *lines, last = annotations(result).splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::notice"] * 9
    assert {len(line.split("::")[2]) for line in lines} == {4096}
    assert last.startswith("::notice title=61 more to fix::")
    assert 2**19 < len(job_summary(result).encode()) <= 2**20
    assert job_summary(result).endswith("See the report.\n")


def test_text_adds_no_tag_or_cell_to_the_job_summary():
    def tags(text):
        return re.findall(r"<\w+", MarkdownIt().enable("table").render(job_summary(samples.saying(text))))

    assert tags(MARKUP + " ![i](https://example.org/i.png) `c`\\") == tags("plain")
    assert tags("plain").count("<table") == 3


def test_gradescope_holds_every_mark_and_publishes_the_secret_ones_later():
    results = json.loads(gradescope_results(with_secrets("passed")))
    assert (results["score"], results["output_format"]) == (2, "text")
    assert [(t["number"], t["score"], t["status"], t["visibility"]) for t in results["tests"]] == [
        ("1.1", 0, "failed", "visible"),
        ("1.2", 1, "passed", "after_published"),
        ("1.3", 1, "passed", "after_published"),
        ("1.4", 0, "passed", "after_published"),
    ]
    assert "Why: secret" in results["tests"][2]["output"]


def test_gradescope_shows_a_pending_check_as_neither_passed_nor_failed():
    test = json.loads(gradescope_results(student(samples.open_model())))["tests"][3]
    assert test["name"] == "M1: WAIC of pred_model (pending)"
    assert not {"score", "max_score", "status"} & set(test)


def test_classroom50_takes_its_identity_from_the_runner_and_keeps_pending_marks_in_the_maximum():
    result = json.loads(classroom50(student(samples.open_model())))
    tests = result.pop("tests")
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "bayes",
        "assignment": "hw2",
        "submission": RUNNER["SUBMISSION_TAG"],
        "datetime": "2027-02-01T10:00:00Z",
        "commit": RUNNER["COMMIT_URL"],
        "release": RUNNER["RELEASE_URL"],
        "review": RUNNER["REVIEW_URL"],
        "score": 1,
        "max-score": 3,
    }
    assert [(test["passed"], test["max-score"]) for test in tests] == [(True, 1), (False, 2), (True, 0)]


@pytest.mark.parametrize(("points", "expected"), [(3.0, (3, 4)), (0.5, (50, 150)), (2 / 3, (67, 167))])
def test_classroom50_scores_are_json_integers(points, expected):
    text = classroom50(student(exercise("W1", [check("A", points=points), check("B", "failed")])))
    result = json.loads(text, parse_float=pytest.fail)
    assert (result["score"], result["max-score"]) == expected


@pytest.mark.parametrize(("name", "value"), [("COMMIT_URL", ""), ("SUBMISSION_TAG", "v1")])
def test_classroom50_names_what_the_environment_lacks(name, value):
    with pytest.raises(UserError, match=name):
        classroom50_result(student(), RUNNER | {name: value})
