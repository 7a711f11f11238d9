"""A seeded sample of the corpus that `benchmarks.accuracy` measures in full: every model, both ways."""

import pytest

from benchmarks.corpus.cases import right_forms, wrong_forms
from benchmarks.corpus.judge import Bench
from benchmarks.corpus.specs import SPECS


def named(case):
    return f"{case.spec.exercise}-{case.spec.name}"


@pytest.fixture
def judge(builtin_course, class_task, class_sandbox):
    return lambda case: Bench(
        builtin_course, {case.spec.exercise: class_task(case.spec.exercise)}, class_sandbox
    ).judge(case)


def test_the_corpus_has_every_model(builtin_course):
    models = {
        (name, model.name)
        for name in builtin_course.ids
        for model in builtin_course.exercise(name).rubric.models
    }
    assert {(spec.exercise, spec.name) for spec in SPECS} == models


@pytest.mark.parametrize("case", right_forms(len(SPECS), seed=1), ids=named)
def test_a_right_form_loses_no_mark(judge, case):
    judged = judge(case)
    assert judged.accepted, f"{judged.remarks}\n{case.source}"
    assert case.spec.open or not judged.sampled


@pytest.mark.parametrize("case", wrong_forms(len(SPECS) + 24, seed=1), ids=named)
def test_a_mistake_is_pinned_to_its_term(judge, case):
    judged = judge(case)
    assert (judged.accepted, judged.pinned) == (False, True), f"{judged.remarks}\n{case.source}"
