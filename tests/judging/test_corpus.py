"""A seeded sample of the corpus that `benchmarks.accuracy` measures in full: every model, both ways."""

import pytest

from harness.corpus.cases import right_forms, wrong_forms
from harness.corpus.judge import Bench
from harness.corpus.specs import SPECS


def named(case):
    return f"{case.spec.exercise}-{case.spec.name}"


@pytest.fixture
def bench(builtin_course, class_task, class_sandbox, case):
    return Bench(builtin_course, {case.spec.exercise: class_task(case.spec.exercise)}, class_sandbox)


@pytest.mark.parametrize("case", right_forms(len(SPECS), seed=1), ids=named)
def test_a_right_form_loses_no_mark(bench, case):
    graded = bench.grade(case)
    assert graded.accepted, f"{graded.remarks}\n{case.source}"
    assert case.spec.open or not graded.sampled


@pytest.mark.parametrize("case", wrong_forms(len(SPECS), seed=1), ids=named)
def test_every_mistake_is_told_at_its_line_and_nothing_else(bench, case):
    truths = [truth for mistake in case.mistakes for truth in case.truths(mistake)]
    found = bench.diagnose(case.spec.exercise, case.spec.name, case.source, truths)
    assert not found.accepted
    assert (found.false, found.untold, found.misplaced) == ([], [], []), case.source
