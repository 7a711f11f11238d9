from reports import samples
from reports.samples import check, exercise, student, unrun

from grader.reports import overview
from grader.reports.html import class_page
from grader.reports.summary import StudentSummary, summarise
from grader.results.decisions import Decision
from grader.results.exercise import ModelResult
from grader.results.overrides import apply_decision
from grader.results.readings import Difference
from grader.results.student import ClassFindings


def summaries(*exercises):
    return [summarise(student(one, id=f"s{i}")) for i, one in enumerate(exercises, 1)]


def test_a_summary_is_small_and_survives_the_disk():
    summary = summarise(student(*(samples.wrong_prior(f"W{i}") for i in range(25))))
    assert len(summary.model_dump_json()) < 7000
    assert StudentSummary.model_validate_json(summary.model_dump_json()) == summary


def test_all_that_needs_a_look_is_listed_most_urgent_first():
    entries = overview.shared_concerns([summarise(samples.mixed())])
    assert [(entry.concern.kind, entry.concern.exercise) for entry in entries] == [
        ("grader fault", "H2"),
        ("undecided", "M1"),
        ("flag", ""),
    ]


def test_a_fault_that_strikes_everyone_is_listed_once():
    page = class_page(summaries(*[unrun("W1", "grader_fault", "Disk full.")] * 3), samples.findings())
    assert page.count("Disk full.") == 1
    assert all(f"students/s{i}/report.html#exercise-W1" in page for i in (1, 2, 3))


def test_a_fault_that_an_override_settled_needs_no_look():
    decision = Decision(author="staff", route="command", student="s01", exercise="W1", score=1, out_of=2)
    settled, _ = apply_decision(unrun("W1", "grader_fault", "Disk full."), decision)
    assert summarise(student(settled)).concerns == []


def test_a_mistake_counts_once_for_each_student_who_made_it():
    twice = [check("A", "failed", mistake="prior"), check("B", "failed", mistake="prior")]
    other = [check("A", "failed", mistake="link"), check("B", "failed")]
    mistakes = overview.commonest_mistakes(summaries(*(exercise("W1", c) for c in (other, twice, twice))))
    assert [(one.label, [who.student for who in one.students]) for one in mistakes] == [
        ("prior", ["s2", "s3"]),
        ("link", ["s1"]),
    ]


def test_hardest_checks_leave_out_work_that_did_not_run():
    students = summaries(
        exercise("W1", [check("First", "failed"), check("Second", "failed")]),
        exercise("W1", [check("First"), check("Second", "failed")]),
        unrun("W1", "error", "SyntaxError"),
        unrun("W1", "missing", "No file."),
    )
    found = [(one.name, one.failed, one.graded) for one in overview.hardest_checks(students)]
    assert found == [("Second", 2, 2), ("First", 1, 2)]


def test_an_answer_that_did_not_run_is_shown_as_such_and_is_no_wrong_answer():
    broken = check("First", "failed", failure="error", mistake="NameError")
    students = summaries(
        exercise("W1", [broken, check("Second")]), exercise("W1", [check("First", "failed"), check("Second")])
    )
    assert [(one.failed, one.graded) for one in overview.hardest_checks(students)] == [(1, 1)]
    assert overview.commonest_mistakes(students) == []
    assert [one.label for one in overview.commonest_errors(students)] == ["NameError"]
    columns = overview.exercise_columns(students)
    assert [overview.cells(one, columns)[0][1] for one in students] == ["1!", "1"]
    assert "Work that did not run" in class_page(students, ClassFindings(course="Models"))


def test_every_difference_is_counted_by_its_kind_and_variable():
    def work(*differences):
        found = [Difference(kind=kind, variable=name, message=text) for kind, name, text in differences]
        model = ModelResult(name="m", verdict="differs", differences=found)
        return exercise("W1", [check("Same", "failed", mistake="the first", models=["m"])], models=[model])

    students = summaries(
        work(("link", "surv", "probit"), ("prior", "a", "sd 10")), work(("prior", "a", "sd 5"))
    )
    counts = [(one.label, len(one.students)) for one in overview.commonest_mistakes(students)]
    assert counts == [("the prior of a", 2), ("the link of surv", 1)]


def test_a_score_on_a_boundary_falls_in_the_band_above():
    students = summaries(*(exercise("W1", [check("A", points=3, score=s)]) for s in (0, 0.3, 2.1, 3)))
    assert overview.distribution(students) == [1, 1, 0, 0, 0, 0, 0, 1, 0, 1]


def test_an_empty_class_has_a_page():
    assert "<dd>0</dd>" in class_page([], ClassFindings(course="Models"))
