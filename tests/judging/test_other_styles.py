"""Right answers that were written from the statements, in styles unlike the solutions', earn full marks."""

from pathlib import Path

import pytest

from grader.judging.exercise import grade_exercise
from grader.submission.files import SourceFile

ANSWERS = sorted(Path(__file__).with_name("other_styles").glob("*.py"))


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: path.stem)
def test_an_answer_in_another_style_earns_full_marks(class_task, class_sandbox, path):
    task = class_task(path.stem.partition("_")[0].upper())
    files = [SourceFile(path=path.name, text=path.read_text(encoding="utf-8"))]
    result = grade_exercise(task, files, class_sandbox)
    assert result.status == "graded", result.message
    assert {check.name: check.message for check in result.checks if not check.passed} == {}
    assert result.score == pytest.approx(result.max_score)


@pytest.mark.parametrize(
    "survivors", ["np.round(density * p)", "np.minimum(density, rng.poisson(density * p))"]
)
def test_ponds_without_binomial_survivors_lose_marks(grade_with, survivors):
    source = f"""
    def simulate_ponds(a_bar, sigma_pond, density, rng):
        p = expit(rng.normal(a_bar, sigma_pond, len(density)))
        return pd.DataFrame({{"true_p": p, "surv": {survivors}}})
    """
    [check] = [check for check in grade_with("W2", source).checks if "of one size" in check.name]
    assert not check.passed
    assert "draws values" in check.message
