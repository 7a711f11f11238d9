import random

import pytest
from reports.samples import check

from grader.results.roster import Person
from grader.results.stored import StudentMarks
from grader.review.anonymity import NameHider
from grader.review.live_class import LiveStudent
from grader.review.marking import shared_out


def test_one_mark_is_shared_exactly_and_only_full_marks_accept_the_model():
    rng = random.Random(1)
    for _ in range(300):
        fits = [
            check("fit", rng.choice(["passed", "failed", "pending"]), rng.choice([0.5, 1, 1 / 3]))
            for _ in range(rng.randrange(4))
        ]
        checks = [check("model", "failed", 2).model_copy(update={"kind": "same"}), *fits]
        points = sum(each.max_score for each in checks)
        total = rng.choice([0, points, rng.uniform(0, points)])
        scores = shared_out(checks, total)
        assert sum(scores) == pytest.approx(total)
        assert all(0 <= score <= each.max_score + 1e-9 for score, each in zip(scores, checks, strict=True))
        assert (scores[0] == pytest.approx(2)) == (total == points)


def test_a_name_is_hidden_in_text_and_paths_but_code_stays_readable():
    person = Person(student="onemax_4021", name="One, Max", platform_id="4021")
    hider = NameHider(LiveStudent(person.student, "", StudentMarks(person=person), "", {}))
    assert (
        hider.text("# MAX One, 4021\nmax(ones) in w1_maxone.py") == "# ▒▒▒ ▒▒▒, ▒▒▒\nmax(ones) in w1_▒▒▒.py"
    )


def test_a_name_that_canvas_has_run_together_is_hidden_too():
    person = Person(student="onestudent_4021", name="onestudent", platform="canvas")
    hider = NameHider(LiveStudent(person.student, "", StudentMarks(person=person), "", {}))
    assert hider.text("# Student One, pm.StudentT") == "# ▒▒▒ ▒▒▒, pm.StudentT"
