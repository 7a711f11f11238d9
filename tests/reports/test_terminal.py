import io
import re
from pathlib import Path

import pytest
from reports import samples
from reports.samples import MARKUP, PRIOR, check, exercise, student

from grader.reports.summary import summarise
from grader.reports.terminal import print_class, print_student, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def ordinary_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLORTERM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")


def test_failures_come_first_with_their_place_and_the_score_last(capsys):
    print_student(student(samples.wrong_prior()))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["W1 multilevel_model (2 marks)", "  w1_frogs.py, line 12", f"  {PRIOR}"]
    assert lines[-1] == "Score 4 / 6. 3 of 4 checks passed."


def test_an_answer_that_is_marked_later_has_not_passed(capsys):
    print_student(student(exercise("W1", [check("Model"), check("Why", "deferred")])))
    printed = capsys.readouterr().out
    assert "1 answered, marked later" in printed
    assert "all passed" not in printed


@pytest.mark.parametrize(
    ("work", "most_lines"), [(samples.wrong_prior, 60), (lambda id: samples.unrun(id, "missing", "None."), 4)]
)
def test_a_whole_course_stays_short(capsys, work, most_lines):
    print_student(student(*(work(f"W{i}") for i in range(25))))
    printed = capsys.readouterr().out
    assert len(printed.splitlines()) <= most_lines
    assert "W24" in printed


def test_text_stays_text_in_a_pipe(capsys):
    result = samples.saying(MARKUP)
    print_student(result)
    print_class([summarise(result)], samples.findings(MARKUP), Path("[bold]out"))
    printed = capsys.readouterr().out
    assert "[bold]y[/] [/oops]" in printed
    assert "[bold]out/index.html" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_has_colour_unless_told_not_to(monkeypatch, no_color):
    if no_color:
        monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr("sys.stdout", screen := Terminal())
    print_student(samples.mixed())
    assert bool(re.search(r"\x1b\[(\d;)?3\dm", screen.getvalue())) != bool(no_color)


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_shows_on_stderr_only_when_that_is_a_terminal(capsys, monkeypatch, stream):
    monkeypatch.setattr("sys.stderr", stderr := stream())
    with progress(2, "Grading [/x]") as advance:
        advance()
        advance()
    assert capsys.readouterr().out == ""
    if stream is Terminal:
        assert "Grading [/x]" in stderr.getvalue()
        assert "2/2" in stderr.getvalue()
    else:
        assert stderr.getvalue() == ""
