"""The class trials, on small classes. `python -m benchmarks.class_trials` runs them whole."""

import socket

import pytest

from harness.class_trials import TrialSize, run_trial


def trial(name, **size):
    figures = run_trial(name, TrialSize(**size))
    assert figures["passed"], figures
    return figures


def test_a_hostile_class_ends_with_verdicts_and_no_harm():
    assert sum(trial("hostile", students=26)["statuses"].values()) == 26


def test_an_untidy_class_of_a_hundred_needs_at_most_three_decisions():
    figures = trial("untidy")
    assert figures["students"] == 100 and figures["need_a_decision"] <= 3


def test_a_killed_run_ends_as_a_clean_one():
    assert trial("kills", students=16, kills=1)["kills"] == 1


def test_a_cluster_that_loses_a_worker_gives_the_same_results():
    pytest.importorskip("distributed")
    assert trial("cluster", students=6)["graded_at_kill"] < 6


def test_a_scheduler_that_does_not_answer_is_named(desk, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("grader.classroom.cluster"), "CONNECT_SECONDS", 0.2)
    desk.write("class/s01/notes.py", "")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "cannot be reached" in desk.run(
            "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}", expect=2
        )
