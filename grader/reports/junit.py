"""JUnit XML, which any CI service shows: a suite for each exercise and a case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.reports.release import before_release
from grader.reports.wording import OUTCOMES, check_text, number, one_line, out_of
from grader.results.exercise import CheckResult, ExerciseResult
from grader.results.student import StudentResult

_COUNTERS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(result: StudentResult) -> str:
    root = Element("testsuites", name=one_line(result.course))
    for exercise in before_release(result).exercises:
        suite = SubElement(root, "testsuite", name=one_line(f"{exercise.id} {exercise.title}"))
        properties = SubElement(suite, "properties")
        SubElement(properties, "property", name="score", value=number(exercise.score))
        SubElement(properties, "property", name="max_score", value=number(exercise.max_score))
        suite.extend(_case(check, exercise) for check in exercise.checks)
        _count(suite)
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(check: CheckResult, exercise: ExerciseResult) -> Element:
    # Results hold no times, but some viewers need the attribute.
    case = Element("testcase", classname=exercise.id, name=one_line(check.name), time="0")
    if file := check.location.file if check.location else exercise.file:
        case.set("file", one_line(file))
    if check.outcome == "failed":
        marks = out_of(check.score, check.max_score)
        failure = SubElement(case, "failure", message=one_line(f"{marks}: {check.message}"))
        failure.text = f"{marks}: {check_text(check)}"  # GitLab shows this and not the attribute
    elif check.outcome != "passed":
        tag = "error" if exercise.status == "grader_fault" else "skipped"
        SubElement(case, tag, message=OUTCOMES[check.outcome]).text = check_text(check)
    return case


def _count(element: Element) -> None:
    for counter, tag in _COUNTERS.items():
        element.set(counter, str(len(element.findall(f".//{tag}"))))
    element.set("time", "0")
