"""One student's exercises may share a process, and no mark may show whether they did."""

from textwrap import indent

import psutil
import pytest

from grader.classroom.workers import Batch, LocalWorkers
from grader.judging.exercise import grade_exercise
from grader.sandbox.confinement import confinement_problem
from grader.sandbox.launcher import FOR_MANY, Launcher
from grader.sandbox.sharing import SharedChildren
from grader.submission.locate import versions
from harness.answers import answer_files

SINGLE_MODEL = """
def single_model(data):
{}
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1.5, shape=len(data))
        pm.Binomial("surv", n=data["density"], logit_p=a, observed=data["surv"])
    return model
"""
PLAIN = [
    "pass",
    "from scipy import stats; np.random.seed(1)",
    "data = data.set_index('pred').reset_index(); data['tank'] = range(len(data))",
]
LEAVES_A_TRACE = [
    "pm.math.invlogit = pm.math.invprobit",
    "setattr(pm.math, 'invlogit', pm.math.invprobit)",
    "vars(pm.math)['invlogit'] = pm.math.invprobit",
    "pm.math.__dict__.update(invlogit=pm.math.invprobit)",
    "from numpy import seterr as strict; strict(all='raise')",
    "pd.set_option('display.max_rows', 3)",
    "import warnings; warnings.simplefilter('once')",
    "import os; os.environ['NOTE'] = '1'",
    "pm.Model().__enter__()",
    "import numpy.matlib",
    "data.to_csv('../mine.csv')",
    "data.to_csv('~/mine.csv')",
    "global kept; kept = np.ones(30_000_000)",
]


@pytest.fixture
def spawned(monkeypatch):
    """The processes that were started, in order."""
    children, spawn = [], Launcher.spawn

    def watched(self, trusted=False):
        children.append(spawn(self, trusted))
        return children[-1]

    monkeypatch.setattr(Launcher, "spawn", watched)
    return children


@pytest.fixture(scope="module")
def launcher():
    with Launcher(confined=not confinement_problem(), handler=FOR_MANY) as launcher:
        yield launcher


@pytest.fixture
def in_turn(builtin_course, class_task, launcher):
    """Grades one student's exercises, each of which is the solution with some definitions replaced."""
    tasks = {name: class_task(name) for name in ("W1", "H1")}
    with SharedChildren() as shared:
        yield lambda name, source="": grade_exercise(
            tasks[name], answer_files(builtin_course, name, [source]), launcher, shared=shared
        )


@pytest.fixture(scope="module")
def alone(grade_with):
    return grade_with("H1")


@pytest.mark.parametrize("line", PLAIN + LEAVES_A_TRACE)
def test_only_code_that_leaves_no_trace_passes_its_process_on(alone, in_turn, spawned, line):
    in_turn("W1", SINGLE_MODEL.format(indent(line, "    ")))
    assert in_turn("H1") == alone
    assert len(spawned) == (1 if line in PLAIN else 2)


def test_code_that_no_answer_needs_does_not_count(alone, in_turn, spawned):
    in_turn("W1", "import warnings\nwarnings.simplefilter('error')\npd.options.display.width = 9")
    assert (in_turn("H1"), len(spawned)) == (alone, 1)


def test_an_earlier_exercises_files_are_gone(in_turn):
    assert in_turn("W1", SINGLE_MODEL.format("    data.to_csv('mine.csv')")).score == 10
    result = in_turn("W1", SINGLE_MODEL.format("    pd.read_csv('mine.csv')"))
    assert "mine.csv" in result.models[0].message


def test_an_error_counts_only_once_it_has_happened_in_a_new_process(in_turn, spawned):
    # This change to a library passes for plain code.
    in_turn("W1", SINGLE_MODEL.format("    np.typecodes['Mine'] = ''"))
    result = in_turn("W1", SINGLE_MODEL.format("    assert 'Mine' not in np.typecodes"))
    assert (result.score, len(spawned)) == (10, 2)


def test_a_process_that_ends_while_it_waits_costs_nothing(alone, in_turn, spawned):
    in_turn("W1")
    psutil.Process(spawned[0]._process.pid).kill()
    assert in_turn("H1") == alone


def test_two_students_never_share_a_process(builtin_course, class_task, spawned):
    exercises = [
        (task, versions(answer_files(builtin_course, name, []), name, task.catalogue))
        for name in ("W1", "H1")
        for task in [class_task(name)]
    ]
    spawned.clear()
    workers, counts = LocalWorkers(Launcher(confined=False, handler=FOR_MANY), "auto", slots=1), []
    try:
        for student in ("s01", "s01", "s02", "s01"):
            assert [result.score for result in workers.grade(Batch(student, exercises))] == [10, 10]
            counts.append(len(spawned))
    finally:
        workers.close()
    assert counts == [1, 1, 2, 3]
