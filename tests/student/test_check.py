import json
import queue
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

W1 = Path("exercises/w1_tadpole_tanks.py")


def test_a_right_answer_passes_and_moves_the_list_on(handout, grade, right_w1):
    assert json.loads(grade("list", "--json").stdout)["next"] == "W1"
    W1.write_text(right_w1)
    checked = grade("check", "w1")
    assert checked.exit_code == 0
    assert "answered, marked later" in checked.stdout
    assert "all passed" not in checked.stdout
    assert "\x1b" not in checked.stdout
    assert "1 of 2 done, as of your last checks. Next: grade show M1" in grade("list").stdout


def test_a_slip_reaches_every_output_with_its_line(handout, grade, slipped_w1, monkeypatch):
    W1.write_text(slipped_w1)
    line = slipped_w1[: slipped_w1.index("a_bat")].count("\n") + 1
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    checked = grade("check", "--github", "--junit", "out/junit.xml", "--open")
    assert checked.exit_code == 1
    first, _, rest = checked.stdout.partition("\n")
    words, _, commands = rest.partition(f"::{first.removeprefix('::stop-commands::')}::\n")
    assert f"{W1}, line {line}" in words
    assert f"::error file={W1},line={line}," in commands
    assert "title=No answer found::M1" in commands
    assert "a\\_bat" in Path("summary.md").read_text()
    assert len(ElementTree.parse("out/junit.xml").findall("testsuite/testcase[@classname='W1']/failure")) == 1
    report = handout / ".tadpole/report.html"
    assert opened == [report.as_uri()]
    assert "a_bat" in report.read_text()


def test_a_file_anywhere_is_checked_for_what_it_answers_with_what_it_imports(handout, grade, right_w1):
    elsewhere = handout.parent / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "links.py").write_text("from scipy.special import expit\n")
    (elsewhere / "homework.py").write_text(right_w1.replace("from scipy.special import", "from links import"))
    (elsewhere / "m1_not_named.py").write_text("def tank_model(data):\n    return 1\n")
    checked = grade("check", elsewhere / "homework.py", "--json")
    assert checked.exit_code == 0
    assert [(e["id"], e["file"]) for e in json.loads(checked.stdout)["exercises"]] == [("W1", "homework.py")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "Z9"], "no exercise Z9. It has W1, M1"),
        (["check", "nowhere/w1.py"], "no file or folder nowhere/w1.py"),
        (["check", "data"], "Nothing in data answers an exercise"),
        (["check", "--report", W1], "would overwrite"),
        (["show", "H1"], "no exercise H1"),
        (["handout", "../again"], "students' copy"),
        (["gradescope"], "students' copy"),
        (["new", "S1"], "students' copy"),
    ],
)
def test_wrong_use_is_named(handout, grade, arguments, message):
    refused = grade(*arguments)
    assert refused.exit_code == 2
    assert message in refused.stderr


def test_watch_grades_again_only_what_was_saved(handout, right_w1):
    command = [sys.executable, "-m", "grader", "check", "--watch", "--json"]
    results = queue.Queue()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        threading.Thread(target=lambda: [results.put(json.loads(line)) for line in watcher.stdout]).start()
        try:
            before = results.get(timeout=120)
            Path("draft").write_text(right_w1)
            Path("draft").replace(W1)  # as many editors save
            after = results.get(timeout=120)
        finally:
            watcher.terminate()  # not Ctrl+C, which a job in the background ignores
            watcher.wait(60)
    assert [(e["id"], e["status"]) for e in before["exercises"]] == [("W1", "missing"), ("M1", "missing")]
    assert [(e["id"], e["score"]) for e in after["exercises"]] == [("W1", 9)]


def test_classroom_50_gets_its_result_and_exit_code_0(handout, grade, slipped_w1, monkeypatch):
    W1.write_text(slipped_w1)
    for name in ("CLASSROOM", "ASSIGNMENT", "COMMIT_URL", "RELEASE_URL", "SUBMISSION_TAG"):
        monkeypatch.setenv(name, "submit/example")
    assert grade("check", "W1", "--classroom50").exit_code == 0
    result = json.loads(Path("result.json").read_text())
    assert (result["score"], result["max-score"]) == (800, 900)
    assert "Score 8 / 10" in Path("release-body.md").read_text()
